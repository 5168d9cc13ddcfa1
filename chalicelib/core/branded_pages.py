"""The files of the web client that differ from stage to stage. A deploy and `masters serve` both use them."""

from html import escape
from pathlib import Path
from typing import Any

from chalicelib.core.brand import PRIMARY_SHADES, Brand, origin_of
from chalicelib.core.stage import StageFile

WEB = Path(__file__).parents[1] / "web"


def branded_files(stage: StageFile) -> dict[str, str]:
    """Return the texts, by path, that take the place of those files in the web folder."""
    pages = {name: _page((WEB / name).read_text("utf-8"), stage) for name in ("index.html", "embed.html")}
    colours = "".join(f"  --{name}: {colour};\n" for name, colour in stage.brand.palette.items())
    return pages | {"css/brand.css": f":root {{\n{colours}}}\n"}


def brand_config(stage: StageFile) -> dict[str, Any]:
    """Return the part of the web client's config.json that holds the game's looks."""
    brand = {"name": stage.brand.name, "logo_url": stage.brand.logo_url}
    return {"brand": brand, "default_language": stage.default_language}


def _page(html: str, stage: StageFile) -> str:
    brand, image_sources = stage.brand, ["'self'", *stage.avatar_origins]
    if brand.logo_url:
        image_sources.append(origin_of(brand.logo_url))
        html = html.replace('href="art/icon.svg" type="image/svg+xml"', f'href="{escape(brand.logo_url)}"')
    if stage.domain:  # The sites that show a shared link need its picture's whole address.
        html = html.replace('content="/art/', f'content="https://{stage.domain}/art/')
    html = html.replace("img-src 'self'", f"img-src {' '.join(image_sources)}")
    html = html.replace(PRIMARY_SHADES["navy"], brand.palette["navy"])
    return html.replace(Brand().name, escape(brand.name))
