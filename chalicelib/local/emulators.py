"""AWS inside this process: ministack answers for DynamoDB, and moto for everything else.

Clients are real boto3 clients whose requests are answered just before they would be sent, so nothing
reaches a network. Data lives as long as the process, and one process holds one set of emulators.
"""

import json
import os
import threading
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any, Literal

import boto3
import botocore.session
from botocore.awsrequest import AWSRequest, AWSResponse
from botocore.loaders import create_loader
from ministack.services import dynamodb as ministack_dynamodb
from moto.core.base_backend import BackendDict
from moto.core.botocore_stubber import BotocoreStubber, MockRawResponse

from chalicelib.local.loopback import HttpReply, HttpRequest, Loopback

REGION = "eu-central-1"
ACCOUNT = "123456789012"
DUMMY_ENVIRONMENT = {
    "AWS_ACCESS_KEY_ID": "local",
    "AWS_SECRET_ACCESS_KEY": "local",
    "AWS_DEFAULT_REGION": REGION,
    "AWS_EC2_METADATA_DISABLED": "true",
    "AWS_CONFIG_FILE": os.devnull,
    "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
}
_BY_TARGET = {"DynamoDB_20120810": ("dynamodb", "dynamodb"), "TrentService": ("kms", "kms")}
_MODELS = create_loader()  # Shared, because each session would read the service models again.
# ministack would check an expression's grammar again for each item that a query reads.
ministack_dynamodb._condition_syntax_error = lru_cache(1024)(ministack_dynamodb._condition_syntax_error)

acting_as: ContextVar[str | None] = ContextVar("acting_as", default=None)
"""The deployed role whose code is running: a handler's name in app.py, or `engine`."""


@dataclass(frozen=True)
class AwsCall:
    service: str
    operation: str
    request: Any
    """botocore's prepared request: `url`, `headers`, `body`."""
    role: str | None

    @property
    def json(self) -> Any:
        return json.loads(self.request.body or "{}")


Interceptor = Callable[[AwsCall, Callable[[], HttpReply]], HttpReply]
"""Gets each call and a function that performs it, so it can count calls, check them or inject a fault."""


class Emulators:
    def __init__(self, dynamodb: Literal["ministack", "moto"] = "ministack") -> None:
        for name in [name for name in os.environ if name.startswith("AWS_")]:
            del os.environ[name]  # The user's real profile or endpoint must not be used.
        os.environ.update(DUMMY_ENVIRONMENT)
        ministack_dynamodb.reset()
        BackendDict.reset()
        self.interceptors: list[Interceptor] = []
        self._dynamodb = dynamodb
        # Neither emulator is thread-safe; one call at a time makes each call atomic.
        self._lock = threading.RLock()
        core = botocore.session.Session()
        core.register_component("data_loader", _MODELS)
        core.register("before-send", self._before_send)
        core.register("choose-signer", lambda **_: botocore.UNSIGNED)
        self.session = boto3.Session(botocore_session=core)

    def listen(self) -> Loopback:
        """Serve the emulators on loopback, for an engine process to use as its `AWS_ENDPOINT_URL`."""

        def answer(request: HttpRequest) -> HttpReply:
            target, _, operation = request.headers.get("x-amz-target", "").partition(".")
            service, host = _BY_TARGET.get(target, ("sfn", "states"))
            url = f"https://{host}.{REGION}.amazonaws.com/"
            headers = {name: value for name, value in request.headers.items() if name != "host"}
            prepared = AWSRequest(request.method, url, headers, request.body).prepare()
            return self._intercept(AwsCall(service, operation, prepared, "engine"))

        return Loopback(answer)

    def repeat(self, call: AwsCall) -> None:
        """Make a call again that succeeded in an earlier process."""
        if (reply := self._intercept(call)).status >= 300:
            raise RuntimeError(f"{call.operation} could not be repeated: {reply.body!r}")

    def _before_send(self, event_name: str, request: Any, **_: Any) -> Any:
        _, service, operation = event_name.split(".")  # type: ignore[assignment]
        reply = self._intercept(AwsCall(service, operation, request, acting_as.get()))
        return AWSResponse(request.url, reply.status, reply.headers, MockRawResponse(reply.body))

    def _intercept(self, call: AwsCall) -> HttpReply:
        perform: Callable[[], HttpReply] = partial(self._perform, call)
        for interceptor in self.interceptors:
            perform = partial(interceptor, call, perform)
        return perform()

    def _perform(self, call: AwsCall) -> HttpReply:
        with self._lock:
            if call.service == "dynamodb" and self._dynamodb == "ministack":
                status, headers, body = _ministack(call)
            elif reply := BotocoreStubber().process_request(call.request):
                status, headers, body = reply
            else:
                raise LookupError(f"No emulator answers {call.service}")
        return HttpReply(status, headers, body.encode() if isinstance(body, str) else body or b"")


def _ministack(call: AwsCall) -> Any:
    # Its handler is a coroutine that never waits, so one step runs it without an event loop.
    headers = {"x-amz-target": f"DynamoDB_20120810.{call.operation}"}
    try:
        ministack_dynamodb.handle_request("POST", "/", headers, call.request.body, {}).send(None)
    except StopIteration as finished:
        return finished.value
    raise AssertionError("ministack's DynamoDB handler waited")
