"""What IAM would ask of a call that the emulators saw, and whether a role's statements allow it."""

from email.utils import parseaddr
from fnmatch import fnmatchcase
from typing import NamedTuple
from urllib.parse import unquote, urlsplit


class Ask(NamedTuple):
    action: str
    resource: str
    context: tuple = ()


def asks_of(call, arn):
    """`arn(service, resource)` makes an ARN. A call of a kind unknown here fails, to be taught."""
    operation = call.operation
    if call.service == "s3":
        url = urlsplit(call.request.url)
        bucket = f"arn:aws:s3:::{url.hostname.split('.')[0]}"
        assert operation in ("GetObject", "PutObject"), operation
        # Only a role that may list the bucket is told that a key is missing.
        listing = [Ask("s3:ListBucket", bucket)] if operation == "GetObject" else []
        return [Ask(f"s3:{operation}", bucket + unquote(url.path)), *listing]
    if call.service == "cloudwatch":
        return [Ask(f"cloudwatch:{operation}", "*")]
    body = call.json
    match call.service, operation:
        case "dynamodb", "TransactWriteItems":
            writes = [next(iter(each.items())) for each in body["TransactItems"]]
            return [
                Ask(f"dynamodb:{kind}Item", arn("dynamodb", f"table/{w['TableName']}")) for kind, w in writes
            ]
        case "dynamodb", _:
            index = f"/index/{body['IndexName']}" if "IndexName" in body else ""
            tables = body.get("RequestItems") or [body["TableName"]]
            return [Ask(f"dynamodb:{operation}", arn("dynamodb", f"table/{each}{index}")) for each in tables]
        case "scheduler", "CreateSchedule":
            name = call.request.url.rpartition("/")[2]
            passed_to = (("iam:PassedToService", "scheduler.amazonaws.com"),)
            return [
                Ask("scheduler:CreateSchedule", arn("scheduler", f"schedule/{body['GroupName']}/{name}")),
                Ask("iam:PassRole", body["Target"]["RoleArn"], passed_to),
            ]
        case "sesv2", "SendEmail":
            sender = parseaddr(body["FromEmailAddress"])[1]
            # The sandbox checks the recipient's identity as well as the sender's.
            resources = [
                f"identity/{sender.partition('@')[2]}",
                *(f"identity/{each}" for each in body["Destination"]["ToAddresses"]),
                f"configuration-set/{body['ConfigurationSetName']}",
            ]
            actions = ["ses:SendEmail", *(["ses:SendRawEmail"] if "Raw" in body["Content"] else [])]
            context = (("ses:FromAddress", sender),)
            return [Ask(action, arn("ses", each), context) for action in actions for each in resources]
        case "eventbridge", "PutEvents":
            buses = [entry["EventBusName"] for entry in body["Entries"]]
            return [Ask("events:PutEvents", arn("events", f"event-bus/{bus}")) for bus in buses]
        case "kms", "Encrypt" | "Decrypt":
            return [Ask(f"kms:{operation}", body["KeyId"])]
        case "sqs", _:
            return [Ask(f"sqs:{operation}", arn("sqs", body["QueueUrl"].rpartition("/")[2]))]
        case "sfn", _:
            return [
                Ask(f"states:{operation}", body.get("stateMachineArn") or body.get("executionArn") or "*")
            ]
        case "ecs", "DescribeServices" | "UpdateService":
            services = body.get("services") or [body["service"]]
            return [
                Ask(f"ecs:{operation}", arn("ecs", f"service/{body['cluster']}/{each}")) for each in services
            ]
    raise AssertionError(f"What IAM asks of {call.service} {operation} is not known here")


class Grant(NamedTuple):
    action: str
    resource: str
    conditions: tuple

    def allows(self, ask):
        same = self.action == ask.action and fnmatchcase(ask.resource, self.resource)
        return same and set(self.conditions) <= set(ask.context)


def grants_of(statements):
    def listed(value):
        return value if isinstance(value, list) else [value]

    for statement in statements:
        conditions = statement.get("Condition", {})
        assert statement["Effect"] == "Allow"
        assert conditions.keys() <= {"StringEquals"}
        for action in listed(statement["Action"]):
            for resource in listed(statement["Resource"]):
                yield Grant(action, resource, tuple(conditions.get("StringEquals", {}).items()))
