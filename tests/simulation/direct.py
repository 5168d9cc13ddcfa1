"""DynamoDB without botocore's request machinery, which would take three quarters of a run's time."""

import json
from functools import partial
from types import SimpleNamespace

from botocore.exceptions import ClientError, ReadTimeoutError

from chalicelib.core.system import CLIENT_CONFIG
from chalicelib.local.emulators import AwsCall, acting_as


class DirectClient:
    """Its calls pass the same interceptors, and are tried again where boto3 would try them."""

    def __init__(self, emulators):
        self._emulators = emulators

    def __getattr__(self, name):
        return partial(self._call, name.title().replace("_", ""))

    def _call(self, operation, **parameters):
        for _ in range(CLIENT_CONFIG.retries["total_max_attempts"]):
            request = SimpleNamespace(url="dynamodb", body=json.dumps(parameters).encode())
            try:
                reply = self._emulators._intercept(AwsCall("dynamodb", operation, request, acting_as.get()))
            except ReadTimeoutError as timeout:
                failure = timeout
                continue
            answer = json.loads(reply.body)
            if reply.status == 200:
                return answer
            code = answer["__type"].rpartition("#")[2]
            failure = ClientError(answer | {"Error": {"Code": code}}, operation)
            if code != "ThrottlingException":
                break
        raise failure
