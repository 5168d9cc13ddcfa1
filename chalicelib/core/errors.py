"""A refusal says that a request is wrong or came at the wrong time. Its code never changes."""

from typing import NamedTuple


class Refusal(Exception):
    status = 400

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code
        self.message = message


class BadInput(Refusal):
    status = 400


class NoValidToken(Refusal):
    status = 401


class NotYours(Refusal):
    status = 403


class NotFound(Refusal):
    status = 404


class NotNow(Refusal):
    status = 409


class TooLarge(Refusal):
    status = 413


class Error(NamedTuple):
    """An error of the API, declared once, beside the code that raises it: `raise NO_SEAT()`.

    A route lists those that it can give in `refusals=`, and OpenAPI is made from that.
    """

    kind: type[Refusal]
    code: str
    meaning: str

    @property
    def status(self) -> int:
        return self.kind.status

    def __call__(self, message: str = "") -> Refusal:
        """Make the exception. `message` replaces `meaning` when there is more to say about this case."""
        return self.kind(self.code, message or self.meaning)


BAD_CURSOR = Error(BadInput, "bad_cursor", "A cursor is the `next` of the page before.")
TOKEN_EXPIRED = Error(NoValidToken, "token_expired", "The token has expired. Refresh it, and try again.")
TOKEN_INVALID = Error(NoValidToken, "token_invalid", "The token is not one for this deployment.")
