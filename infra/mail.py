"""The sending domain, and the path by which SES tells what became of each mail."""

from aws_cdk import aws_events as events
from aws_cdk import aws_events_targets as targets
from aws_cdk import aws_lambda as lambda_
from aws_cdk import aws_route53 as route53
from aws_cdk import aws_ses as ses
from constructs import Construct

from infra.stage import Stage

# The SEND event tells us that a mail went out, even if our call to SES timed out.
OUTCOMES = [ses.EmailSendingEvent[name] for name in ("SEND", "DELIVERY", "BOUNCE", "COMPLAINT", "REJECT")]


class Mail(Construct):
    def __init__(self, scope: Construct, stage: Stage, mail_events: lambda_.Function) -> None:
        super().__init__(scope, "Mail")
        configuration = ses.ConfigurationSet(self, "Configuration", configuration_set_name=stage.prefix)
        # SES publishes to the default bus alone, which other senders in the account share.
        bus = events.EventBus.from_event_bus_name(self, "DefaultBus", "default")
        configuration.add_event_destination(
            "Outcomes", destination=ses.EventDestination.event_bus(bus), events=OUTCOMES
        )
        ours = {"mail": {"tags": {"ses:configuration-set": [stage.prefix]}}}
        events.Rule(
            self,
            "Outcomes",
            event_pattern=events.EventPattern(source=["aws.ses"], detail=ours),
            targets=[targets.LambdaFunction(mail_events)],
        )
        identity = ses.EmailIdentity(self, "Domain", identity=ses.Identity.domain(stage.domain))
        for number, dkim in enumerate(identity.dkim_records, 1):
            route53.CfnRecordSet(
                self,
                f"Dkim{number}",
                hosted_zone_id=stage.zone_id,
                name=dkim.name,
                type="CNAME",
                resource_records=[dkim.value],
                ttl="1800",
            )
