"""The operator's actions, as shareable test events on the `ops` function's page in the Lambda console."""

import json

from aws_cdk import aws_eventschemas as schemas
from aws_cdk import aws_iam as iam
from aws_cdk import custom_resources as custom
from constructs import Construct

from chalicelib.ops.actions import EXAMPLES
from infra.common import arn, log_group
from infra.stage import Stage

REGISTRY = "lambda-testevent-schemas"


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
