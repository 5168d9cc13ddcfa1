"""The operator in the AWS console: the dashboard's widgets, who may use them, and Lambda's test events."""

import json

from aws_cdk import aws_cloudwatch as cloudwatch
from aws_cdk import aws_eventschemas as schemas
from aws_cdk import aws_iam as iam
from aws_cdk import aws_lambda as lambda_
from aws_cdk import custom_resources as custom
from constructs import Construct

from chalicelib.ops.actions import EXAMPLES
from chalicelib.ops.page.widgets import WIDGETS
from infra.common import arn, log_group
from infra.stage import Stage

REGISTRY = "lambda-testevent-schemas"
POLICIES = {"look": ("look",), "operate": ("look", "ops")}
"""For the studio to attach to its people, each with the functions that it lets them call."""


def operators_widgets(functions: dict[str, lambda_.Function]) -> list[cloudwatch.CustomWidget]:
    return [
        cloudwatch.CustomWidget(
            title=widget.title,
            function_arn=functions[widget.function].function_arn,
            params={"widget": name},
            width=24,
            height=widget.height,
            update_on_refresh=widget.refreshes,
            update_on_resize=False,
            update_on_time_range_change=False,
        )
        for name, widget in WIDGETS.items()
    ]


def operators_policies(scope: Construct, stage: Stage, functions: dict[str, lambda_.Function]) -> None:
    """The console calls a widget's function with its viewer's own credentials."""
    for name, callable_ in POLICIES.items():
        arns = [functions[function].function_arn for function in callable_]
        iam.ManagedPolicy(
            scope,
            f"May{name.title()}",
            managed_policy_name=f"{stage.prefix}-{name}",
            statements=[iam.PolicyStatement(actions=["lambda:InvokeFunction"], resources=arns)],
        )


class ConsoleEvents(Construct):
    def __init__(self, scope: Construct, stage: Stage) -> None:
        super().__init__(scope, "ConsoleEvents")
        content = {
            "openapi": "3.0.0",
            "info": {"version": "1.0.0", "title": "Event"},
            "paths": {},
            "components": {
                "schemas": {"Event": {"type": "object"}},
                "examples": {name: {"value": event} for name, event in EXAMPLES.items()},
            },
        }
        schema = schemas.CfnSchema(
            self,
            "Events",
            registry_name=REGISTRY,
            schema_name=f"_{stage.prefix}-ops-schema",
            type="OpenApi3",
            content=json.dumps(content),
        )
        schema.node.add_dependency(self._registry())

    def _registry(self) -> Construct:
        """An account has one such registry, which may exist already. CloudFormation cannot share it."""
        logs = log_group(self)
        role = iam.Role(self, "Role", assumed_by=iam.ServicePrincipal("lambda.amazonaws.com"))
        logs.grant_write(role)
        registry = arn(self, "schemas", f"registry/{REGISTRY}")
        return custom.AwsCustomResource(
            self,
            "Registry",
            on_create=custom.AwsSdkCall(
                service="schemas",
                action="CreateRegistry",
                parameters={"RegistryName": REGISTRY},
                physical_resource_id=custom.PhysicalResourceId.of(REGISTRY),
                ignore_error_codes_matching="ConflictException",
            ),
            policy=custom.AwsCustomResourcePolicy.from_sdk_calls(resources=[registry]),
            install_latest_aws_sdk=False,
            role=role,
            log_group=logs,
        )
