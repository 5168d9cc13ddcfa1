"""The alarms and the dashboard. Each alarm names its heading in the runbook."""

from aws_cdk import Aws, Duration
from aws_cdk import aws_cloudwatch as cloudwatch
from aws_cdk import aws_cloudwatch_actions as actions
from aws_cdk import aws_iam as iam
from aws_cdk import aws_lambda as lambda_
from aws_cdk import aws_sns as sns
from aws_cdk import aws_sns_subscriptions as subscriptions
from aws_cdk.aws_cloudwatch import ComparisonOperator, IMetric, Metric, TreatMissingData
from constructs import Construct

from infra.common import arn
from infra.console import operators_widgets
from infra.engine import Engine
from infra.stage import Stage
from infra.triggers import Queues

MINUTE = Duration.minutes(1)
GAUGES = {
    "OverdueSteps": ("Overdue step", "A step of a season is overdue."),
    "EngineMissing": ("No engine", "A round is near or under way, and no engine task is healthy."),
    "RoundsWithoutHumans": ("Round without humans", "No player has joined a round that is under way."),
    "FailedMail": ("Failed mail", "An email failed or bounced."),
    "StalledTables": ("Stalled table", "An open table has stopped moving."),
    "UnpaidRewards": ("Unpaid reward", "The game has left a reward or a revoked prize unacknowledged."),
    "HeldPrizes": ("Held prize", "A flagged finalist's prize waits to be released or voided."),
    "FailingProbe": ("Failing probe", "The probe cannot reach us, so deadlines and play wait."),
    "FailingFeed": ("Failing feed", "The game has stopped sending results, or they are being rejected."),
    "QueueBacklog": ("Failing feed", "A queued event has kept failing for over ten minutes."),
    "WaitingStandings": ("Waiting standings", "The standings are past their time, and are not final."),
    "LateResults": ("Late results", "A result or a ranking came after its standings were final."),
    "FailedRehearsal": ("Failed rehearsal", "The latest rehearsal failed, and so would real finals."),
    "NewFaults": ("New fault", "Something more has gone wrong under an alarm that was already raised."),
}
"""What `advance` counts each minute, with the runbook's heading and the meaning of a count above zero."""


class Monitoring(Construct):
    def __init__(
        self,
        scope: Construct,
        stage: Stage,
        table_name: str,
        functions: dict[str, lambda_.Function],
        queues: Queues,
        engine: Engine,
    ) -> None:
        super().__init__(scope, "Monitoring")
        self._stage = stage
        self.topic = self._topic()
        self._alarms: list[cloudwatch.Alarm] = []
        self._add_alarms(table_name, queues)
        self._add_dashboard(table_name, functions, queues, engine)

    def _add_alarms(self, table_name: str, queues: Queues) -> None:
        for name, (heading, meaning) in GAUGES.items():
            # A sweep that is slow to report must not clear the alarm.
            self._alarm(name, heading, meaning, _gauge(name, table_name), missing=TreatMissingData.IGNORE)
        self._alarm(
            "SweepSilent",
            "Overdue step",
            "`advance` has not finished for ten minutes, so nothing is being done or watched.",
            _gauge("OverdueSteps", table_name).with_(statistic="SampleCount"),
            comparison=ComparisonOperator.LESS_THAN_OR_EQUAL_TO_THRESHOLD,
            minutes=10,
            missing=TreatMissingData.BREACHING,
        )
        for name, queue, meaning in (
            ("DeadEvents", queues.dead_events, "The game sent a message that could not be taken."),
            (
                "FailedCalls",
                queues.failed_calls,
                "A sweep, an event from SES or a forwarded notice failed.",
            ),
        ):
            waiting = queue.metric_approximate_number_of_messages_visible(period=MINUTE)
            self._alarm(name, "Dead letter", meaning, waiting, missing=TreatMissingData.IGNORE)
            # That alarm cannot ring again while it is raised, so this one rings for each new message.
            arrived = queue.metric_number_of_messages_sent(period=MINUTE)
            self._alarm(f"{name}Arriving", "Dead letter", meaning, arrived)
        oldest = queues.events.metric_approximate_age_of_oldest_message(period=MINUTE)
        meaning = "An event has waited in the queue for over ten minutes."
        self._alarm("SlowQueue", "Failing feed", meaning, oldest, threshold=600)
        machine = arn(self, "states", f"stateMachine:{self._stage.prefix}")
        failed = _metric("AWS/States", "ExecutionsFailed", "Sum", StateMachineArn=machine)
        self._alarm("FailedExecution", "Failed execution", "The weekend's execution failed.", failed)
        share = _metric("AWS/ApiGateway", "5XXError", "Average", ApiName=self._stage.prefix)
        meaning = "Over 5% of the API's requests have failed for three minutes."
        self._alarm("FailingApi", "Failing API", meaning, share, threshold=0.05, minutes=3)

    def _alarm(
        self,
        name: str,
        heading: str,
        meaning: str,
        metric: IMetric,
        *,
        threshold: float = 0,
        comparison: ComparisonOperator = ComparisonOperator.GREATER_THAN_THRESHOLD,
        minutes: int = 1,
        missing: TreatMissingData = TreatMissingData.NOT_BREACHING,
    ) -> None:
        page = f"{self._stage.runbook_url}#{heading.lower().replace(' ', '-')}"
        alarm = cloudwatch.Alarm(
            self,
            name,
            alarm_name=f"{self._stage.prefix}-{name}",
            alarm_description=f'{meaning} See "{heading}" in the runbook: {page}',
            metric=metric,
            threshold=threshold,
            comparison_operator=comparison,
            evaluation_periods=minutes,
            treat_missing_data=missing,
        )
        alarm.add_alarm_action(actions.SnsAction(self.topic))
        self._alarms.append(alarm)

    def _topic(self) -> sns.Topic:
        topic = sns.Topic(self, "Alarms", enforce_ssl=True)
        topic.add_subscription(subscriptions.EmailSubscription(self._stage.alarm_email))
        # Enforcing TLS replaces the default policy, which is what let CloudWatch publish.
        topic.add_to_resource_policy(
            iam.PolicyStatement(
                principals=[iam.ServicePrincipal("cloudwatch.amazonaws.com")],
                actions=["sns:Publish"],
                resources=[topic.topic_arn],
                conditions={"StringEquals": {"aws:SourceAccount": Aws.ACCOUNT_ID}},
            )
        )
        return topic

    def _add_dashboard(
        self, table_name: str, functions: dict[str, lambda_.Function], queues: Queues, engine: Engine
    ) -> None:
        def api(name: str, statistic: str = "Sum") -> Metric:
            return _metric("AWS/ApiGateway", name, statistic, ApiName=self._stage.prefix)

        def table(*names: str) -> list[IMetric]:
            return [_metric("AWS/DynamoDB", name, "Sum", TableName=table_name) for name in names]

        def each_function(name: str, statistic: str = "Sum") -> list[IMetric]:
            return [each.metric(name, statistic=statistic, label=label) for label, each in functions.items()]

        graphs: dict[str, list[IMetric]] = {
            "What hurts players": [_gauge(name, table_name) for name in GAUGES],
            "API requests past the cache": [api("Count"), api("4XXError"), api("5XXError")],
            "API latency": [api("Latency", "p50"), api("Latency", "p99")],
            "Events queued": [queues.events.metric_number_of_messages_sent()],
            "Oldest queued event": [queues.events.metric_approximate_age_of_oldest_message()],
            "Table capacity": table("ConsumedReadCapacityUnits", "ConsumedWriteCapacityUnits"),
            "Table throttling": table("ReadThrottleEvents", "WriteThrottleEvents", "TransactionConflict"),
            "Function errors": each_function("Errors"),
            "Function throttling": each_function("Throttles"),
            "Longest calls": each_function("Duration", "Maximum"),
            "Healthy engines": [engine.targets.metrics.healthy_host_count()],
            "Engine CPU and memory": [
                engine.service.metric_cpu_utilization(),
                engine.service.metric_memory_utilization(),
            ],
        }
        dashboard = cloudwatch.Dashboard(self, "Dashboard", dashboard_name=self._stage.prefix)
        dashboard.add_widgets(cloudwatch.AlarmStatusWidget(title="Alarms", alarms=self._alarms, width=24))
        dashboard.add_widgets(*operators_widgets(functions))
        dashboard.add_widgets(
            *(cloudwatch.GraphWidget(title=title, left=lines, width=8) for title, lines in graphs.items())
        )


def _gauge(name: str, table_name: str) -> Metric:
    return _metric("WhistMasters", name, "Maximum", service="masters", deployment=table_name)


def _metric(namespace: str, name: str, statistic: str, **dimensions: str) -> Metric:
    return Metric(
        namespace=namespace, metric_name=name, statistic=statistic, dimensions_map=dimensions, period=MINUTE
    )
