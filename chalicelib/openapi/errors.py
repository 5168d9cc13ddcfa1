"""Every error that a route can give, by its stable code."""

import re
from typing import NamedTuple

from chalicelib.api import MAX_BODY_BYTES, Operation


class Error(NamedTuple):
    status: int
    code: str
    routes: str
    """A pattern, searched for in a route's traits: `PUT /path player input body`."""
    meaning: str


ERRORS = (
    Error(400, "bad_input", " input", "A parameter or the body is wrong; the message names the field."),
    Error(400, "bad_season", "{n}", "A season is a number of up to six digits, or `current`."),
    Error(400, "bad_cursor", "/standings|/weeks|GET /v1/rewards", "The cursor is not one that we gave."),
    Error(400, "hour_needed", "PUT .*/seat", "An invitee confirms by voting: send an `hour`."),
    Error(401, "token_missing", " (optional|player|host)", "Send `Authorization: Bearer JWT`."),
    Error(401, "token_expired", " (optional|player|host)", "Refresh the token, and try again."),
    Error(401, "token_invalid", " (optional|player|host)", "The token is not one for this deployment."),
    Error(403, "wrong_token", " (player|host)", "A player's token on a host's route, or the reverse."),
    Error(403, "no_seat", "/seat", "You have no invitation or offer."),
    Error(403, "flagged", "PUT .*/seat", "A flagged account cannot take a seat or vote."),
    Error(404, "no_such_season", "{n}|/v1/me", "That season has not begun, or was before the first."),
    Error(404, "no_such_week", "{week}", "A season has weeks 1 to 4."),
    Error(404, "no_such_table", "/tables/", "That season's finals have no such table."),
    Error(404, "no_such_reward", "/ack", "No reward has that id."),
    Error(409, "cursor_expired", "/standings|/weeks", "The listing is too old: start from its first page."),
    Error(409, "no_roster", "/seat", "The invitations have not gone out."),
    Error(409, "vote_closed", "PUT .*/seat", "The vote has closed. Your seat is still confirmed."),
    Error(409, "too_late", "/seat", "The seat or offer is no longer yours."),
    Error(409, "on_hold", "/seat", "The finals are waiting for a new date."),
    Error(409, "locked", "/seat", "The roster has locked."),
    Error(409, "cancelled", "/seat", "The finals are cancelled."),
    Error(409, "table_not_over", "/tables/", "The table is still to be played, or being played."),
    Error(409, "weekend_not_over", "/record", "The record comes when the weekend is over."),
    Error(413, "too_large", " body", f"A body may hold up to {MAX_BODY_BYTES:,} bytes."),
    Error(413, "too_many_events", "/v1/events", "A batch holds up to 100 events."),
    Error(503, "unavailable", "", "We could not finish. Trying again is safe."),
)


def errors_of(operation: Operation) -> dict[int, list[Error]]:
    """By status."""
    body = "body" in operation.models
    takes_input = body or "query" in operation.models or "{" in operation.path
    traits = f"{operation.route} {operation.who}{' input' * takes_input}{' body' * body}"
    found: dict[int, list[Error]] = {}
    for error in ERRORS:
        if re.search(error.routes, traits):
            found.setdefault(error.status, []).append(error)
    return found
