"""The EventBridge bus for notices, and the rule that forwards them to the game's own bus."""

from aws_cdk import aws_events as events
from aws_cdk import aws_events_targets as targets
from aws_cdk import aws_sqs as sqs
from constructs import Construct

from chalicelib.tournament.outbox.notices import PUBLIC_SOURCE, SOURCE
from infra.stage import Stage


def notices_bus(scope: Construct, stage: Stage, failed_calls: sqs.IQueue) -> events.EventBus:
    bus = events.EventBus(scope, "Notices", event_bus_name=stage.prefix)
    if stage.forward_notices_to:
        theirs = events.EventBus.from_event_bus_arn(scope, "GameBus", stage.forward_notices_to)
        events.Rule(
            scope,
            "ForwardNotices",
            event_bus=bus,
            event_pattern=events.EventPattern(source=[SOURCE, PUBLIC_SOURCE]),
            # A bus that refuses us would otherwise lose every notice in silence.
            targets=[targets.EventBus(theirs, dead_letter_queue=failed_calls)],
        )
    return bus
