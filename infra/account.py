"""The AWS account of the current credentials, and a stage's stack in it."""

from functools import cached_property
from typing import Any

import boto3
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from chalicelib.core.errors import NotNow
from infra.stage import Stage

CLIENT_CONFIG = Config(connect_timeout=5, read_timeout=15, retries={"mode": "standard"})


class Account:
    def __init__(self, stage: Stage) -> None:
        """Refuses credentials that do not work in the stage's region, or are another account's."""
        self.stage = stage
        try:
            self.id: str = self.client("sts").get_caller_identity()["Account"]
        except (BotoCoreError, ClientError) as error:
            advice = "Check your credentials, the region's spelling, and that the account has it enabled."
            raise NotNow("no_account", f"Cannot reach AWS in {stage.region}: {error}\n{advice}") from None
        if stage.account_id not in (None, self.id):
            whose = f"{stage.name} belongs in account {stage.account_id}"
            raise NotNow("wrong_account", f"{whose}, and these credentials are for {self.id}.")

    def client(self, service: str, region: str | None = None) -> Any:
        return boto3.client(service, region_name=region or self.stage.region, config=CLIENT_CONFIG)

    @cached_property
    def stack(self) -> dict[str, Any]:
        """The stage's stack, read once. It is empty if there is no stack."""
        describe = self.client("cloudformation").describe_stacks
        found = none_if("ValidationError", describe, StackName=self.stage.prefix)
        return dict(found["Stacks"][0]) if found else {}

    @property
    def outputs(self) -> dict[str, str]:
        """Empty until a deploy has succeeded."""
        return {each["OutputKey"]: each["OutputValue"] for each in self.stack.get("Outputs", [])}


def none_if(error_code: str, call: Any, **arguments: Any) -> Any:
    """Returns the call's reply, or None if the call fails with this error code."""
    try:
        return call(**arguments)
    except ClientError as error:
        if error.response["Error"]["Code"] == error_code:
            return None
        raise
