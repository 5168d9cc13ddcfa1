"""The queue on which the game sends events."""

from datetime import timedelta

from chalicelib.core.system import System

COUNTS = ["ApproximateNumberOfMessages", "ApproximateNumberOfMessagesNotVisible"]
FLOWING_SECONDS = 60


def has_backlog(system: System, *, stuck: bool = False) -> bool:
    """A busy game's queue is never empty, so one whose oldest message is young has none, unless `stuck`."""
    url, now = system.settings.events_queue_url, system.now()
    if not url:
        return False
    counts = system.client("sqs").get_queue_attributes(QueueUrl=url, AttributeNames=COUNTS)["Attributes"]
    if not any(map(int, counts.values())):
        return False
    ages = system.client("cloudwatch").get_metric_statistics(
        Namespace="AWS/SQS",
        MetricName="ApproximateAgeOfOldestMessage",
        Dimensions=[{"Name": "QueueName", "Value": url.rpartition("/")[2]}],
        StartTime=now - timedelta(minutes=5),
        EndTime=now,
        Period=60,
        Statistics=["Maximum"],
    )["Datapoints"]
    return stuck or not ages or any(age["Maximum"] > FLOWING_SECONDS for age in ages)


def dead_letter(system: System, body: str) -> bool:
    """False if there is no such queue."""
    if url := system.settings.dead_events_url:
        system.client("sqs").send_message(QueueUrl=url, MessageBody=body)
    return bool(url)
