"""What calls the functions besides the API: schedules, the events queue and the state machine."""

import json
from typing import Any

from aws_cdk import Aws, Duration
from aws_cdk import aws_iam as iam
from aws_cdk import aws_lambda as lambda_
from aws_cdk import aws_lambda_destinations as destinations
from aws_cdk import aws_lambda_event_sources as sources
from aws_cdk import aws_scheduler as scheduler
from aws_cdk import aws_sqs as sqs
from aws_cdk import aws_stepfunctions as sfn
from constructs import Construct

from chalicelib.core.aws.schedules import TIME_ZONE, standing_schedules
from chalicelib.tournament.workflow.state_machine import definition
from infra.common import accept, arn
from infra.functions import SIZES
from infra.stage import Stage


def schedule_role(scope: Construct, stage: Stage) -> iam.Role:
    """The role in which Scheduler calls `advance`, for standing and one-off schedules alike."""
    ours = {"StringEquals": {"aws:SourceAccount": Aws.ACCOUNT_ID}}
    principal = iam.ServicePrincipal("scheduler.amazonaws.com", conditions=ours)
    role = iam.Role(scope, "ScheduleRole", assumed_by=principal)
    role.add_to_policy(_may_invoke(arn(scope, "lambda", f"function:{stage.prefix}-advance")))
    return role


class Schedules(Construct):
    def __init__(self, scope: Construct, stage: Stage, advance: lambda_.Function, role: iam.Role) -> None:
        super().__init__(scope, "Schedules")
        group = scheduler.CfnScheduleGroup(self, "Group", name=stage.prefix)
        for name, expression in standing_schedules(stage.rules).items():
            scheduler.CfnSchedule(
                self,
                name,
                # CloudFormation tells schedules apart by name alone, whatever their groups.
                name=f"{stage.prefix}-{name}",
                group_name=group.ref,
                schedule_expression=expression,
                schedule_expression_timezone=TIME_ZONE,
                flexible_time_window=scheduler.CfnSchedule.FlexibleTimeWindowProperty(mode="OFF"),
                target=scheduler.CfnSchedule.TargetProperty(arn=advance.function_arn, role_arn=role.role_arn),
            )


class Queues(Construct):
    def __init__(self, scope: Construct, stage: Stage, functions: dict[str, lambda_.Function]) -> None:
        super().__init__(scope, "Queues")
        self._prefix = stage.prefix
        self.dead_events = self._queue("events-dead")
        self.events = self._queue(
            "events",
            visibility_timeout=Duration.seconds(6 * SIZES["intake"].seconds),
            # SQS allows no more than 1,000 tries, which take eight days. `intake` moves bad messages itself.
            dead_letter_queue=sqs.DeadLetterQueue(queue=self.dead_events, max_receive_count=1000),
        )
        functions["intake"].add_event_source(
            sources.SqsEventSource(
                self.events,
                batch_size=10,  # A message may hold 100 events.
                max_concurrency=50,
                report_batch_item_failures=True,
            )
        )
        # Scheduler and EventBridge do not wait for the function, so only Lambda sees it fail.
        self.failed_calls = self._queue("failed-calls")
        accept(self.failed_calls, "SQS3", "This is a dead-letter queue: the functions' failure destination.")
        on_failure = destinations.SqsDestination(self.failed_calls)
        functions["advance"].configure_async_invoke(on_failure=on_failure, max_event_age=Duration.hours(1))
        functions["mail_events"].configure_async_invoke(on_failure=on_failure)

    def _queue(self, name: str, **options: Any) -> sqs.Queue:
        return sqs.Queue(
            self,
            name,
            queue_name=f"{self._prefix}-{name}",
            retention_period=Duration.days(14),
            encryption=sqs.QueueEncryption.SQS_MANAGED,
            enforce_ssl=True,
            **options,
        )


def weekend_machine(scope: Construct, stage: Stage, step: lambda_.Function) -> sfn.CfnStateMachine:
    role = iam.Role(scope, "WeekendRole", assumed_by=iam.ServicePrincipal("states.amazonaws.com"))
    role.add_to_policy(_may_invoke(step.function_arn))
    machine = sfn.CfnStateMachine(
        scope,
        "Weekend",
        state_machine_name=stage.prefix,
        role_arn=role.role_arn,
        # We pass it as text, because the CDK would drop each `"ResultPath": null` from an object.
        definition_string=json.dumps(definition("${Step}")),
        definition_substitutions={"Step": step.function_arn},
    )
    machine.node.add_dependency(role)
    accept(
        machine, "SF1", "The console keeps each execution's history, and a log would copy its task tokens."
    )
    accept(machine, "SF2", "One execution in four weeks, which mostly waits, has nothing to trace.")
    return machine


def _may_invoke(function_arn: str) -> iam.PolicyStatement:
    return iam.PolicyStatement(actions=["lambda:InvokeFunction"], resources=[function_arn])
