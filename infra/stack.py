"""A stage's two stacks: the main one, and one in us-east-1 for CloudFront's certificate."""

from pathlib import Path
from typing import Any

from aws_cdk import App, CfnOutput, Environment, FileSystem, IgnoreMode, Stack, Tags, Validations
from aws_cdk import aws_certificatemanager as acm
from aws_cdk import aws_iam as iam
from cdk_nag import AwsSolutionsChecks

from chalicelib.core.stage import SETTINGS_KEYS
from chalicelib.core.stage_issuers import Issuer
from infra.common import arn, zone_of
from infra.console import ConsoleEvents, operators_policies
from infra.engine import Engine
from infra.environment import as_environment
from infra.front import Front
from infra.functions import Functions
from infra.gateway import rest_api
from infra.mail import Mail
from infra.monitoring import Monitoring
from infra.notices import notices_bus
from infra.package import ROOT
from infra.permissions import Permissions
from infra.sign_in import players_issuer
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
    """Write the cloud assembly, which names no account. Raises if cdk-nag finds anything."""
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
        issuer = players_issuer(self, stage)
        scheduler_role = schedule_role(self, stage)
        settings = self._settings(stage, storage, issuer, scheduler_role)
        permissions = Permissions(self, stage, storage, scheduler_role)

        environment = as_environment(settings | {"release": _release(stage)})
        functions = Functions(self, stage, package, environment, permissions).named
        # The engine does not get `release`, because any change to its environment replaces its tasks.
        engine = Engine(self, stage, as_environment(settings), permissions)
        storage.unseal_only_for(engine.service.task_definition.task_role)
        queues = Queues(self, stage, functions)
        notices = notices_bus(self, stage, queues.failed_calls)
        machine = weekend_machine(self, stage, functions["step"])
        mail = Mail(self, stage, functions["mail_events"])
        api = rest_api(self, stage, functions["api"])
        front = Front(self, stage, certificate, api, issuer)
        if stage.region not in WITHOUT_TEST_EVENTS:
            ConsoleEvents(self, stage)
        operators_policies(self, stage, functions)

        # The schedules are made last. The first sweep must find all that it calls, and the public address
        # that it probes, or it would record an outage. Until that sweep, a new service runs one task, which
        # shows that the image works.
        schedules = Schedules(self, stage, functions["advance"], scheduler_role)
        schedules.node.add_dependency(engine.service, machine, mail, notices, front, api, functions["api"])
        monitoring = Monitoring(self, stage, storage.table_name, functions, queues, engine)
        monitoring.node.add_dependency(schedules)

        for name, value in {
            "Url": stage.web_url,
            "EngineUrl": environment["MASTERS_ENGINE_URL"],
            "LoadBalancerArn": engine.balancer.load_balancer_arn,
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

    def _settings(
        self, stage: Stage, storage: Storage, issuer: Issuer, scheduler_role: iam.Role
    ) -> dict[str, Any]:
        """Every field of `Settings` except `release`."""
        named = ("schedule_group", "event_bus", "engine_cluster", "engine_service", "mail_configuration_set")
        queues = f"https://sqs.{self.region}.amazonaws.com/{self.account}/{stage.prefix}"
        return {
            **dict.fromkeys(named, stage.prefix),
            **{name: getattr(stage, name) for name in SETTINGS_KEYS},
            "table": storage.table_name,
            "bucket": storage.bucket.bucket_name,
            "shuffle_key": storage.shuffle_key.key_arn,
            "state_machine_arn": arn(self, "states", f"stateMachine:{stage.prefix}"),
            "schedule_role_arn": scheduler_role.role_arn,
            "advance_function_arn": arn(self, "lambda", f"function:{stage.prefix}-advance"),
            "engine_url": f"wss://{stage.engine_domain}",
            "web_url": stage.web_url,
            "app_link": stage.app_link or "",
            "mail_from": stage.mail_from,
            "issuer": issuer.url,
            "audiences": issuer.audiences,
            "jwks_url": issuer.jwks_url,
            "public_keys": issuer.public_keys,
            "host_clients": issuer.host_clients,
            "player_claim": stage.player_claim,
            "other_issuers": [stage.host_issuer.trusted()] if stage.host_issuer else [],
            "events_queue_url": f"{queues}-events",
            "dead_events_url": f"{queues}-events-dead",
        }


def _release(stage: Stage) -> str:
    """A hash of the code, the stack and the stage's file. Each change to it starts a rehearsal."""
    deployed = ["!app.py", "!chalicelib", "!infra", "!Dockerfile", "!requirements.lock"]
    return FileSystem.fingerprint(
        str(ROOT),
        exclude=["*", *deployed, "infra/stages", "**/__pycache__"],
        ignore_mode=IgnoreMode.DOCKER,
        extra_hash=stage.model_dump_json(),
    )
