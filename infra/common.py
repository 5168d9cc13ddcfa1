"""What several parts of the stack share."""

from aws_cdk import Acknowledgment, RemovalPolicy, Stack, Validations
from aws_cdk import aws_logs as logs
from aws_cdk import aws_route53 as route53
from constructs import Construct, IConstruct

from infra.stage import Stage


def accept(construct: IConstruct, rule: str, reason: str) -> None:
    """Suppress one of cdk-nag's AWS Solutions findings, on this construct and those under it."""
    Validations.of(construct).acknowledge(Acknowledgment(id=f"AwsSolutions-{rule}", reason=reason))


def accept_wildcard(construct: IConstruct, resource: str, reason: str) -> None:
    accept(construct, f"IAM5[Resource::{_as_nag_writes(Stack.of(construct).resolve(resource))}]", reason)


def _as_nag_writes(value: object) -> str:
    match value:
        case {"Fn::Join": [separator, parts]}:
            return str(separator).join(map(_as_nag_writes, parts))
        case {"Fn::GetAtt": [resource, attribute]}:
            return f"<{resource}.{attribute}>"
        case {"Ref": name}:
            return f"<{name}>"
    return str(value)


def arn(scope: Construct, service: str, resource: str) -> str:
    """An ARN made from a name. Referring to the resource itself would often make a cycle."""
    stack = Stack.of(scope)
    return f"arn:aws:{service}:{stack.region}:{stack.account}:{resource}"


def log_group(scope: Construct, name: str = "Logs") -> logs.LogGroup:
    # This is long enough to investigate a weekend that was postponed as far as the rules allow.
    retention = logs.RetentionDays.THREE_MONTHS
    return logs.LogGroup(scope, name, retention=retention, removal_policy=RemovalPolicy.DESTROY)


def zone_of(scope: Construct, stage: Stage) -> route53.IHostedZone:
    return route53.HostedZone.from_hosted_zone_attributes(
        scope, "Zone", hosted_zone_id=stage.zone_id, zone_name=stage.zone_name
    )
