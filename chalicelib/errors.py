"""Refusals: what a caller did wrong or asked at the wrong time, with a stable code and plain words."""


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
