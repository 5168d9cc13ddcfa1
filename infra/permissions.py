"""What each role may do. A test checks that these are exactly the calls that the code makes."""

from aws_cdk import aws_iam as iam
from constructs import Construct

from chalicelib.core.aws.store import INDEX
from infra.common import accept_wildcard, arn
from infra.stage import Stage
from infra.storage import Storage

_ADVANCE = (
    "get get_many query query_index put update delete check read_files write_files"
    " wake mail notify drive_weekend scale_engine watch_queue"
)
NEEDS = {
    "api": "get get_many query put delete check read_files",
    "advance": f"{_ADVANCE} scan",
    "intake": "get get_many query put delete check dead_letter",
    "step": "get get_many query put update delete check write_files notify seal",
    "ops": _ADVANCE,
    "look": "get get_many query read_files see_engine",
    "mail_events": "get get_many put delete",
    "engine": "get query put delete report_table unseal",
}


class Permissions:
    def __init__(self, scope: Construct, stage: Stage, storage: Storage, schedule_role: iam.IRole) -> None:
        name, bucket = stage.prefix, storage.bucket
        table = arn(scope, "dynamodb", f"table/{storage.table_name}")
        service = arn(scope, "ecs", f"service/{name}/{name}")
        executions = arn(scope, "states", f"execution:{name}:*")
        files = bucket.arn_for_objects("*")
        wake_ups = arn(scope, "scheduler", f"schedule/{name}/wake-*")
        identities = arn(scope, "ses", "identity/*")
        self._wildcards = {
            files: "Snapshots, records and exports get their names at run time.",
            wake_ups: "A one-off schedule is named for its moment.",
            executions: "An execution is named for its season and attempt.",
            identities: "SES's sandbox checks the recipient's identity too. A condition fixes the sender.",
            "*": "IAM has no resource type for states:SendTaskSuccess, nor for reading a metric.",
        }
        send = "ses:SendEmail ses:SendRawEmail"
        self._statements = {
            "get": [_allow("dynamodb:GetItem", table)],
            "get_many": [_allow("dynamodb:BatchGetItem", table)],
            "query": [_allow("dynamodb:Query", table)],
            "query_index": [_allow("dynamodb:Query", f"{table}/index/{INDEX}")],
            "scan": [_allow("dynamodb:Scan", table)],
            "put": [_allow("dynamodb:PutItem", table)],
            "update": [_allow("dynamodb:UpdateItem", table)],
            "delete": [_allow("dynamodb:DeleteItem", table)],
            "check": [_allow("dynamodb:ConditionCheckItem", table)],
            # Without ListBucket, S3 answers a missing key with AccessDenied instead of NoSuchKey.
            "read_files": [
                _allow("s3:GetObject", files),
                _allow("s3:ListBucket", bucket.bucket_arn),
            ],
            "write_files": [_allow("s3:PutObject", files)],
            "wake": [
                _allow("scheduler:CreateSchedule", wake_ups),
                _allow(
                    "iam:PassRole", schedule_role.role_arn, {"iam:PassedToService": "scheduler.amazonaws.com"}
                ),
            ],
            "mail": [
                _allow(send, identities, {"ses:FromAddress": stage.mail_from}),
                _allow(send, arn(scope, "ses", f"configuration-set/{name}")),
            ],
            "notify": [_allow("events:PutEvents", arn(scope, "events", f"event-bus/{name}"))],
            "drive_weekend": [
                _allow(
                    "states:StartExecution states:ListExecutions",
                    arn(scope, "states", f"stateMachine:{name}"),
                ),
                _allow("states:DescribeExecution states:StopExecution", executions),
            ],
            "watch_queue": [
                _allow("sqs:GetQueueAttributes", arn(scope, "sqs", f"{name}-events")),
                _allow("cloudwatch:GetMetricStatistics", "*"),
            ],
            "dead_letter": [_allow("sqs:SendMessage", arn(scope, "sqs", f"{name}-events-dead"))],
            "seal": [_allow("kms:Encrypt", storage.shuffle_key.key_arn)],
            "unseal": [_allow("kms:Decrypt", storage.shuffle_key.key_arn)],
            "report_table": [_allow("states:SendTaskSuccess", "*")],
            "see_engine": [_allow("ecs:DescribeServices", service)],
            "scale_engine": [_allow("ecs:DescribeServices ecs:UpdateService", service)],
        }

    def grant(self, role: iam.Role, code: str) -> None:
        """Give the role what that handler, or the engine, needs."""
        for need in NEEDS[code].split():
            for statement in self._statements[need]:
                role.add_to_policy(statement)
                for resource in self._wildcards.keys() & set(statement.resources):
                    accept_wildcard(role, resource, self._wildcards[resource])


def _allow(actions: str, resource: str, only_if: dict[str, str] | None = None) -> iam.PolicyStatement:
    conditions = {"StringEquals": only_if} if only_if else None
    return iam.PolicyStatement(actions=actions.split(), resources=[resource], conditions=conditions)
