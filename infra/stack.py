"""A stage's two stacks: everything, and the certificate that CloudFront wants in us-east-1."""

import json
from pathlib import Path

from aws_cdk import App, CfnOutput, Environment, FileSystem, IgnoreMode, Stack, Tags, Validations
from aws_cdk import aws_certificatemanager as acm
from aws_cdk import aws_iam as iam
from cdk_nag import AwsSolutionsChecks

from infra.common import arn, zone_of
from infra.console import ConsoleEvents, operators_policies
from infra.engine import Engine
from infra.front import Front
from infra.functions import Functions
from infra.gateway import rest_api
from infra.mail import Mail
from infra.monitoring import Monitoring
from infra.notices import notices_bus
from infra.package import ROOT
from infra.permissions import Permissions
from infra.sign_in import SignIn, sign_in
from infra.stage import WITHOUT_TEST_EVENTS, Stage
from infra.storage import Storage
from infra.triggers import Queues, Schedules, schedule_role, weekend_machine

CONTEXT = {
    "@aws-cdk/aws-iam:minimizePolicies": True,
    "@aws-cdk/core:defaultCrossStackReferences": "weak",
    "@aws-cdk/core:enablePartitionLiterals": True,
    "@aws-cdk/core:target-partitions": ["aws"],
}


def synthesise(stage: Stage, package: Path, out: Path) -> None:
    """Write the cloud assembly. It names no account, and any finding of cdk-nag's fails it."""
    app = App(outdir=str(out), context=CONTEXT, analytics_reporting=False)
    Validations.of(app).add_plugins(AwsSolutionsChecks(app, write_suppressions_to_cloud_formation=True))
    for key, value in stage.all_tags.items():
        Tags.of(app).add(key, value)
    edge = Stack(app, f"{stage.prefix}-certificate", env=Environment(region="us-east-1"))
    validation = acm.CertificateValidation.from_dns(zone_of(edge, stage))
    certificate = acm.Certificate(edge, "Certificate", domain_name=stage.domain, validation=validation)
    Masters(app, stage, package, certificate)
    app.synth()


class Masters(Stack):
    def __init__(self, app: App, stage: Stage, package: Path, certificate: acm.ICertificate) -> None:
        super().__init__(
            app,
            stage.prefix,
            description="Whist Masters",
            env=Environment(region=stage.region),
            cross_region_references=True,
        )
        storage = Storage(self, stage)
        tokens = sign_in(self, stage)
        waker = schedule_role(self, stage)
        environment = self._environment(stage, storage, tokens, waker)
        permissions = Permissions(self, stage, storage, waker)

        # Not for the engine, whose tasks a change to the environment would replace in mid-round.
        release = {"MASTERS_RELEASE": _release(stage)}
        functions = Functions(self, stage, package, environment | release, permissions).named
        engine = Engine(self, stage, environment, permissions)
        storage.unseal_only_for(engine.service.task_definition.task_role)
        queues = Queues(self, stage, functions)
        notices = notices_bus(self, stage, queues.failed_calls)
        machine = weekend_machine(self, stage, functions["step"])
        mail = Mail(self, stage, functions["mail_events"])
        Front(self, stage, certificate, rest_api(self, stage, functions["api"]), tokens)
        if stage.region not in WITHOUT_TEST_EVENTS:
            ConsoleEvents(self, stage)
        operators_policies(self, stage, functions)

        # The first sweep finds all that it calls. Until it, the new service runs one task, proving the image.
        schedules = Schedules(self, stage, functions["advance"], waker)
        schedules.node.add_dependency(engine.service, machine, mail, notices)
        monitoring = Monitoring(self, stage, storage.table_name, functions, queues, engine)
        monitoring.node.add_dependency(schedules)

        for name, value in {
            "Url": stage.web_url,
            "EngineUrl": environment["MASTERS_ENGINE_URL"],
            "EventsQueueUrl": queues.events.queue_url,
            "NoticesBus": notices.event_bus_name,
            "StateMachine": machine.attr_arn,
            "MailFrom": stage.mail_from,
            "OpsFunction": functions["ops"].function_name,
            "AlarmTopic": monitoring.topic.topic_arn,
            "TableName": storage.table_name,
            "BucketName": storage.bucket.bucket_name,
        }.items():
            CfnOutput(self, name, value=value)

    def _environment(self, stage: Stage, storage: Storage, tokens: SignIn, waker: iam.Role) -> dict[str, str]:
        """Every field of `Settings` but `release`."""
        named = ("schedule_group", "event_bus", "engine_cluster", "engine_service", "mail_configuration_set")
        queues = f"https://sqs.{self.region}.amazonaws.com/{self.account}/{stage.prefix}"
        settings = dict.fromkeys(named, stage.prefix) | {
            "table": storage.table_name,
            "bucket": storage.bucket.bucket_name,
            "shuffle_key": storage.shuffle_key.key_arn,
            "state_machine_arn": arn(self, "states", f"stateMachine:{stage.prefix}"),
            "schedule_role_arn": waker.role_arn,
            "advance_function_arn": arn(self, "lambda", f"function:{stage.prefix}-advance"),
            "engine_url": f"wss://{stage.engine_domain}",
            "web_url": stage.web_url,
            "app_link": stage.app_link or "",
            "mail_from": stage.mail_from,
            "mail_from_name": stage.mail_from_name,
            "mail_reply_to": stage.mail_reply_to or "",
            "issuer": tokens.issuer,
            "audiences": json.dumps(tokens.audiences),
            "host_clients": json.dumps(tokens.host_clients),
            "jwks_url": tokens.jwks_url,
            "events_queue_url": f"{queues}-events",
            "dead_events_url": f"{queues}-events-dead",
            "quiet_feed_hours": str(stage.quiet_feed_hours),
            "player_claim": stage.player_claim,
            "first_monday": stage.first_monday.isoformat(),
            "rules": stage.rules.model_dump_json(),
        }
        return {f"MASTERS_{name.upper()}": value for name, value in settings.items()}


def _release(stage: Stage) -> str:
    """Changes with the code, the stack or the stage's file, and each change is rehearsed."""
    deployed = ["!app.py", "!chalicelib", "!infra", "!Dockerfile", "!requirements.lock"]
    return FileSystem.fingerprint(
        str(ROOT),
        exclude=["*", *deployed, "infra/stages", "**/__pycache__"],
        ignore_mode=IgnoreMode.DOCKER,
        extra_hash=stage.model_dump_json(),
    )
