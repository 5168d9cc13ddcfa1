"""An emulated AWS account that holds the stack's resources, and the `System` that runs on it."""

import json
from collections.abc import Callable
from random import Random
from typing import Any, Literal
from unittest.mock import patch

from moto.ses.models import ses_backends

from chalicelib.core.aws.schedules import TIME_ZONE, standing_schedules
from chalicelib.core.aws.store import TABLE_SHAPE
from chalicelib.core.settings import Settings
from chalicelib.core.system import System, install
from chalicelib.local.clock import Clock
from chalicelib.local.emulators import ACCOUNT, REGION, AwsCall, Emulators
from chalicelib.local.issuer import AUDIENCE, HOST_CLIENT, ISSUER, Issuer
from chalicelib.local.loopback import HttpReply
from chalicelib.tournament.outbox.ses import CONTROL_ADDRESS

NAME = "masters-local"
ROLE_ARN = f"arn:aws:iam::{ACCOUNT}:role/{NAME}"
KEY_ID = "00000000-0000-4000-8000-000000000000"


def function_arn(handler: str) -> str:
    return f"arn:aws:lambda:{REGION}:{ACCOUNT}:function:{handler}"


class Account:
    def __init__(
        self,
        clock: Clock,
        *,
        seed: int | None = 0,
        dynamodb: Literal["ministack", "moto"] = "ministack",
        queues: bool = False,
        issuer_secret: str = "",
        **settings: Any,
    ) -> None:
        """With a seed, every run makes the same random choices. With None, they are really random.

        With `queues`, the account has the events queue and its dead-letter queue. The caller must poll them.
        """
        self.clock = clock
        self.emulators = Emulators(dynamodb)
        self.notices: list[dict[str, Any]] = []
        """Every notice that was sent to EventBridge."""
        self.emulators.interceptors.append(self._keep_notices)
        self.issuer = Issuer(issuer_secret)
        if queues:
            create = self.emulators.session.client("sqs").create_queue
            settings["events_queue_url"] = create(QueueName=f"{NAME}-events")["QueueUrl"]
            settings["dead_events_url"] = create(QueueName=f"{NAME}-events-dead")["QueueUrl"]
        self.system = System(
            Settings(**self._default_settings() | settings),
            now=clock.now,
            sleep=lambda seconds: None,
            session=self.emulators.session,
            # A `Runtime` replaces this with a call to its API.
            reach=lambda url: json.dumps({"server_time": clock.now().isoformat()}).encode(),
            up_until=clock.up_until,
            silence_around=clock.silence_around,
        )
        if seed is not None:
            self.system.random = lambda purpose: Random(f"{seed}/{purpose}")
        self._provision()
        install(self.system)

    def close(self) -> None:
        self.issuer.server.close()

    def sent_mail(self) -> list[Any]:
        """Every email that was sent to a player, as moto stores it."""
        sent = ses_backends[ACCOUNT][REGION].sent_messages
        return [mail for mail in sent if CONTROL_ADDRESS not in mail.destinations]

    def _keep_notices(self, call: AwsCall, perform: Callable[[], HttpReply]) -> HttpReply:
        for entry in call.json["Entries"] if call.operation == "PutEvents" else ():
            self.notices.append({"detail-type": entry["DetailType"], "detail": json.loads(entry["Detail"])})
        return perform()

    def _default_settings(self) -> dict[str, Any]:
        named = ("table", "bucket", "schedule_group", "event_bus", "engine_cluster", "engine_service")
        return dict.fromkeys((*named, "mail_configuration_set"), NAME) | {
            "state_machine_arn": f"arn:aws:states:{REGION}:{ACCOUNT}:stateMachine:{NAME}",
            "schedule_role_arn": ROLE_ARN,
            "advance_function_arn": function_arn("advance"),
            "engine_url": "ws://127.0.0.1:8001",
            "web_url": "http://127.0.0.1:8000",
            "mail_from": "masters@example.com",
            "shuffle_key": f"arn:aws:kms:{REGION}:{ACCOUNT}:key/{KEY_ID}",
            "issuer": ISSUER,
            "jwks_url": self.issuer.server.url,
            "audiences": (AUDIENCE,),
            "host_clients": (HOST_CLIENT,),
        }

    def _provision(self) -> None:
        client, settings = self.system.client, self.system.settings
        client("dynamodb").create_table(TableName=NAME, **TABLE_SHAPE)
        client("s3").create_bucket(Bucket=NAME, CreateBucketConfiguration={"LocationConstraint": REGION})
        # Every run gets the same key, so that saved data still opens. We skip moto's slow RSA key pair.
        with patch.multiple(
            "moto.kms.models",
            generate_key_id=lambda multi_region: KEY_ID,
            generate_master_key=lambda: bytes(32),
            generate_private_key=lambda spec: None,
        ):
            client("kms").create_key()
        client("events").create_event_bus(Name=NAME)
        client("sesv2").create_email_identity(EmailIdentity=settings.mail_from)
        client("sesv2").create_configuration_set(ConfigurationSetName=NAME)
        client("ecs").create_cluster(clusterName=NAME)
        client("ecs").create_service(cluster=NAME, serviceName=NAME, desiredCount=0)
        client("scheduler").create_schedule_group(Name=NAME)
        for name, expression in standing_schedules(settings.rules).items():
            client("scheduler").create_schedule(
                Name=name,
                GroupName=NAME,
                ScheduleExpression=expression,
                ScheduleExpressionTimezone=TIME_ZONE,
                FlexibleTimeWindow={"Mode": "OFF"},
                Target={"Arn": settings.advance_function_arn, "RoleArn": ROLE_ARN},
            )
