"""The entry points: the API, and each other function that AWS invokes.

A function imports its code when it is first called, so the API's cold start pays for none of it.
"""

import gc
from collections.abc import Callable
from typing import Any

gc.disable()  # Imports make no garbage, and searching them for some takes a tenth of a cold start.
try:
    from chalice.app import Chalice

    from chalicelib.api.routes.index import ALL_ROUTES
    from chalicelib.core.log import log
    from chalicelib.core.system import System, current
finally:
    gc.freeze()
    gc.enable()

app = Chalice(app_name="whist-masters", configure_logs=False)
for routes in ALL_ROUTES:
    app.register_blueprint(routes)


def function(handler: Callable[[System, Any], Any]) -> Any:
    def invoked(event: Any, context: Any) -> Any:
        log.set_correlation_id(context.aws_request_id)
        return handler(current(), event)

    invoked.__name__ = handler.__name__
    return app.lambda_function()(invoked)


@function
def advance(system: System, event: Any) -> None:
    """The sweep. It runs every minute, does whatever is due, and sends the mail that is owed."""
    from chalicelib.ops.health import publish_metrics
    from chalicelib.tournament.advance import advance
    from chalicelib.tournament.players.name_backfill import backfill_names

    try:
        advance(system)
        backfill_names(system)
    finally:
        publish_metrics(system)


@function
def intake(system: System, event: Any) -> Any:
    """The events queue. Chalice's own SQS handler cannot fail part of a batch."""
    from chalicelib.tournament.intake import from_queue

    return from_queue(system, event)


@function
def step(system: System, event: Any) -> Any:
    """Each task of the state machine."""
    from chalicelib.tournament.workflow.steps import run_step

    return run_step(system, event)


@function
def mail_events(system: System, event: Any) -> None:
    """What SES says became of a mail."""
    from chalicelib.tournament.outbox.ses_events import from_ses_event

    from_ses_event(system, event)


@function
def ops(system: System, event: Any) -> Any:
    """An operator's action. The dashboard gets HTML, and other callers get the JSON of `console.perform`."""
    from chalicelib.ops.page.widgets import answer

    return answer(system, event)


@function
def look(system: System, event: Any) -> Any:
    """`ops` for whoever may only look. Its role cannot write."""
    from chalicelib.ops.page.widgets import answer

    return answer(system, event, only_looks=True)
