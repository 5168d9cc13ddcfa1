"""The files by which phones open an email's link in the game's app, and browsers in the web client."""

import json
from urllib.parse import urlsplit

from infra.stage import Stage

FALLBACK_PAGE = (
    '<!doctype html><html lang="en"><meta charset="utf-8"><title>Whist Masters</title>'
    '<meta http-equiv="refresh" content="0; url=/#/masters"><a href="/#/masters">Whist Masters</a></html>'
)


def app_link_files(stage: Stage) -> dict[str, dict[str, str]]:
    """The files by content type, and then by key. Most have no extension to guess their type from."""
    link = urlsplit(stage.app_link or "")
    if link.hostname != stage.domain:
        return {}
    associations = {}
    if stage.apple_app_ids:
        details = [{"appIDs": stage.apple_app_ids, "components": [{"/": link.path}]}]
        associations[".well-known/apple-app-site-association"] = json.dumps(
            {"applinks": {"details": details}}
        )
    if stage.android_apps:
        associations[".well-known/assetlinks.json"] = json.dumps(
            [_android_statement(package, keys) for package, keys in stage.android_apps.items()]
        )
    files = {"application/json": associations, "text/html": {link.path.removeprefix("/"): FALLBACK_PAGE}}
    return {content_type: texts for content_type, texts in files.items() if texts}


def _android_statement(package: str, fingerprints: tuple[str, ...]) -> dict[str, object]:
    return {
        "relation": ["delegate_permission/common.handle_all_urls"],
        "target": {
            "namespace": "android_app",
            "package_name": package,
            "sha256_cert_fingerprints": fingerprints,
        },
    }
