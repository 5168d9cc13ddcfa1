"""A first deploy's first step: a stack of only those resources that outlive the stack.

A creation that fails is rolled back whole, and would leave them behind, protected and owned by nothing.
After this step the deploy is an update, whose rollback keeps them in the stack for the next try.
"""

import json
from pathlib import Path
from typing import Any

from botocore.exceptions import BotoCoreError, ClientError

from chalicelib.core.errors import NotNow
from infra.account import Account

Template = dict[str, Any]

HOLDS_NOTHING = ("ROLLBACK_COMPLETE", "ROLLBACK_FAILED", "REVIEW_IN_PROGRESS")
"""A stack that was never made, which can only be deleted."""
PROTECTIONS = ("DeletionProtectionEnabled", "DeletionProtection")


def lay_foundation(account: Account, assembly: Path) -> None:
    """Does nothing to a stage that has a stack."""
    name, client = account.stage.prefix, account.client("cloudformation")
    try:
        if account.stack:
            if account.stack["StackStatus"] not in HOLDS_NOTHING:
                return
            client.delete_stack(StackName=name)
            client.get_waiter("stack_delete_complete").wait(StackName=name, WaiterConfig={"Delay": 5})
        print(f"Making the storage of {name}, which a failed deploy keeps for the next try.", flush=True)
        template = json.loads((assembly / f"{name}.template.json").read_bytes())
        client.create_stack(
            StackName=name,
            TemplateBody=json.dumps(foundation_of(template)),
            Capabilities=["CAPABILITY_IAM"],
            Tags=[{"Key": key, "Value": value} for key, value in account.stage.all_tags.items()],
        )
        client.get_waiter("stack_create_complete").wait(StackName=name, WaiterConfig={"Delay": 5})
    except (BotoCoreError, ClientError) as error:
        advice = f"CloudFormation's events for {name} have the cause. Running this again is safe."
        raise NotNow("not_deployed", f"The storage could not be made: {error}\n{advice}") from None


def foundation_of(template: Template) -> Template:
    """Unprotected, since it is empty until the whole stack is there: giving up must leave nothing either."""
    resources = template["Resources"]
    names = [name for name, each in resources.items() if each.get("DeletionPolicy", "").startswith("Retain")]
    for name in names:  # The list grows by whatever its members refer to.
        text = json.dumps(resources[name])
        names += [other for other in resources if other not in names and f'"{other}"' in text]
    return {"Resources": {name: _unprotected(resources[name]) for name in names}}


def _unprotected(resource: Template) -> Template:
    properties = {name: value for name, value in resource["Properties"].items() if name not in PROTECTIONS}
    return resource | {"Properties": properties, "DeletionPolicy": "Delete", "UpdateReplacePolicy": "Delete"}
