"""What operators get in the AWS console: the dashboard's widgets, two policies and test events."""

import json

from aws_cdk import aws_cloudwatch as cloudwatch
from aws_cdk import aws_eventschemas as schemas
from aws_cdk import aws_iam as iam
from aws_cdk import aws_lambda as lambda_
from aws_cdk import custom_resources as custom
from constructs import Construct

from chalicelib.ops.actions import EXAMPLES
from chalicelib.ops.page.widgets import WIDGETS
from infra.common import accept_wildcard, arn, log_group
from infra.stage import Stage

REGISTRY = "lambda-testevent-schemas"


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
    """Each operator needs one of these, because the console calls functions with the viewer's rights."""
    look, ops = functions["look"].function_arn, functions["ops"].function_arn
    iam.ManagedPolicy(
        scope,
        "MayLook",
        managed_policy_name=f"{stage.prefix}-look",
        statements=[iam.PolicyStatement(actions=["lambda:InvokeFunction"], resources=[look])],
    )
    operate = iam.ManagedPolicy(
        scope,
        "MayOperate",
        managed_policy_name=f"{stage.prefix}-operate",
        statements=[
            iam.PolicyStatement(actions=["lambda:InvokeFunction"], resources=[look, ops]),
            iam.PolicyStatement(
                actions=["lambda:GetFunction", "lambda:GetFunctionConfiguration"], resources=[ops]
            ),
            *_may_use_test_events(scope, stage),
        ],
    )
    accept_wildcard(operate, "*", "schemas:GetDiscoveredSchema has no resource type, and reads no data.")


def _may_use_test_events(scope: Construct, stage: Stage) -> list[iam.PolicyStatement]:
    """Lambda's manual asks for all of these actions, even for a person who only reads the events."""
    actions_by_resource = {
        arn(scope, "schemas", f"registry/{REGISTRY}"): "CreateRegistry DescribeRegistry",
        arn(scope, "schemas", f"schema/{REGISTRY}/{_schema_name(stage)}"): (
            "CreateSchema DeleteSchema DeleteSchemaVersion DescribeSchema ListSchemaVersions UpdateSchema"
        ),
        "*": "GetDiscoveredSchema",
    }
    return [
        iam.PolicyStatement(actions=[f"schemas:{action}" for action in actions.split()], resources=[resource])
        for resource, actions in actions_by_resource.items()
    ]


def _schema_name(stage: Stage) -> str:
    return f"_{stage.prefix}-ops-schema"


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
            schema_name=_schema_name(stage),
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
