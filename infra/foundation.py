"""The first step of a first deploy: a stack that holds only the resources which outlive the stack.

If a stack's creation fails, CloudFormation rolls it back and leaves those resources behind with no owner.
After this step the real deploy is an update, and an update's rollback keeps them in the stack.
"""

import json
from pathlib import Path
from typing import Any

from botocore.exceptions import BotoCoreError, ClientError

from chalicelib.core.errors import NotNow
from infra.account import Account

Template = dict[str, Any]

HOLDS_NOTHING = ("ROLLBACK_COMPLETE", "ROLLBACK_FAILED", "REVIEW_IN_PROGRESS")
"""The states of a stack whose creation never finished. Such a stack can only be deleted."""
PROTECTIONS_OFF = {"DeletionProtectionEnabled": False, "DeletionProtection": "INACTIVE"}


def lay_foundation(account: Account, assembly: Path) -> None:
    """Does nothing if the stage has a stack already."""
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
    """The resources hold no data yet, so they are unprotected, and deleting the stack removes them."""
    resources = template["Resources"]
    names = [name for name, each in resources.items() if each.get("DeletionPolicy", "").startswith("Retain")]
    for name in names:  # The loop adds each resource that a listed one refers to.
        text = json.dumps(resources[name])
        names += [other for other in resources if other not in names and f'"{other}"' in text]
    return {"Resources": {name: _unprotected(resources[name]) for name in names}}


def _unprotected(resource: Template) -> Template:
    # Protection is turned off explicitly: a rollback may leave unchanged a property that is only left out.
    properties = {name: PROTECTIONS_OFF.get(name, value) for name, value in resource["Properties"].items()}
    return resource | {"Properties": properties, "DeletionPolicy": "Delete", "UpdateReplacePolicy": "Delete"}
