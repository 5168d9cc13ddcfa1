"""`/dev/console`: the dashboard's custom widgets, and a stand-in for the CloudWatch page around them."""

from pathlib import Path
from typing import Any, Literal

from jinja2 import Environment

from chalicelib.core.values import Value
from chalicelib.local.runtime import Runtime
from chalicelib.ops.page.widgets import WIDGETS


class Click(Value):
    widget: str
    function: Literal["look", "ops"]
    parameters: dict[str, Any] = {}  # noqa: RUF012
    forms: dict[str, str] = {}  # noqa: RUF012


def call_widget(runtime: Runtime, click: Click) -> str:
    context = {"params": {"widget": click.widget}, "forms": {"all": click.forms}}
    html: str = runtime.invoke(click.function, {**click.parameters, "widgetContext": context})
    return html


def console_page(runtime: Runtime) -> str:
    widgets = [
        (name, widget, call_widget(runtime, Click.model_validate({"widget": name, **widget._asdict()})))
        for name, widget in WIDGETS.items()
    ]
    page = Path(__file__).with_name("console.html").read_text(encoding="utf-8")
    return Environment(autoescape=True).from_string(page).render(widgets=widgets)
