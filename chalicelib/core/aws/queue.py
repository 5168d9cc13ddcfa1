"""The queue on which the game sends events."""

from datetime import datetime, timedelta

from chalicelib.core.system import System

COUNTS = ["ApproximateNumberOfMessages", "ApproximateNumberOfMessagesNotVisible"]


def is_empty(system: System) -> bool:
    url = system.settings.events_queue_url
    if not url:
        return True
    counts = system.client("sqs").get_queue_attributes(QueueUrl=url, AttributeNames=COUNTS)["Attributes"]
    return not any(map(int, counts.values()))


def holds_only_messages_from(system: System, moment: datetime) -> bool:
    """Say whether SQS has lately reported an oldest message that was queued at `moment` or later."""
    now = system.now()
    ages = system.client("cloudwatch").get_metric_statistics(
        Namespace="AWS/SQS",
        MetricName="ApproximateAgeOfOldestMessage",
        Dimensions=[{"Name": "QueueName", "Value": system.settings.events_queue_url.rpartition("/")[2]}],
        StartTime=now - timedelta(minutes=5),
        EndTime=now,
        Period=60,
        Statistics=["Maximum"],
    )["Datapoints"]
    return any(age["Timestamp"] - timedelta(seconds=age["Maximum"]) >= moment for age in ages)


def dead_letter(system: System, body: str) -> bool:
    """Send a message to the dead-letter queue. Return False if there is no such queue."""
    if url := system.settings.dead_events_url:
        system.client("sqs").send_message(QueueUrl=url, MessageBody=body)
    return bool(url)
