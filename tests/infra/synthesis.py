"""Everything that needs the CDK, in one process because loading it is slow. `conftest` runs this once."""

import contextlib
import json
import sys
from pathlib import Path
from unittest import mock

from cryptography.hazmat.primitives.asymmetric import rsa

from chalicelib.core.stage import WarmThroughput
from infra.__main__ import main
from infra.stage import load_stage
from tests.support.keys import public_pem

RELEASED = Path(__file__).with_name("released")
FINGERPRINT = ":".join(["A0"] * 32)
RSA_KEY = public_pem(rsa.generate_private_key(65537, 2048))
OTHER_STAGE = f"""
region = "il-central-1"
account_id = "123456789012"
tags = {{ team = "whist", "cost centre" = "1042" }}
forward_notices_to = "arn:aws:events:eu-west-1:210987654321:event-bus/game"
domain = "whist.example"
zone_name = "whist.example"
zone_id = "Z1"
alarm_email = "night@whist.example"
player_claim = "uid"
first_monday = 2027-01-04
api_concurrency = 0
default_language = "ru"
avatar_origins = ["https://faces.example"]
brand = {{ name = "Кубок <Вист>", logo_url = "https://cdn.example/logo.png", primary_colour = "#4a1230" }}
embed_origins = ["https://www.whist.example", "https://*.stream.example:8443"]
restored_table = "restored-on-saturday"
mail_from = "finals@game.example"
mail_from_verified = true
mail_from_name = "Мастерс"
mail_reply_to = "help@game.example"
app_link = "https://whist.example/open/masters?from=mail"
apple_app_ids = ["ABCDE12345.example.whist"]
android_apps = {{ "example.whist" = ["{FINGERPRINT}"] }}

[issuer]
url = "https://id.whist.example"
jwks_url = "https://id.whist.example/keys"
audiences = ["game", "web"]
host_clients = ["game"]

[host_issuer]
url = "https://servers.whist.example"
public_keys = {json.dumps([RSA_KEY, RSA_KEY])}
audiences = ["masters"]
host_clients = ["ledger"]

[rules]
invitation_hour = 9
"""


def synthesise_all(out):
    main(["--out", str(out / "example")])

    from aws_cdk import App, Stack, aws_sqs

    from infra import stack
    from infra.storage import Storage

    def careless(scope, *_):
        aws_sqs.Queue(scope, "Careless")

    (out / "stub").mkdir()
    (out / "stub/app.py").touch()
    stack.synthesise(load_stage(str(RELEASED / "example.toml")), out / "stub", out / "released")
    (out / "other.toml").write_text(OTHER_STAGE)
    warm = load_stage("example").replace(warm_throughput=WarmThroughput(writes=9000))
    storage_alone = App(outdir=str(out / "warm"), analytics_reporting=False)
    Storage(Stack(storage_alone, "masters-warm"), warm)
    storage_alone.synth()
    # The other stage also gets a queue with no dead-letter queue and no TLS, for cdk-nag to find.
    with mock.patch.object(stack, "operators_policies", careless), contextlib.suppress(RuntimeError):
        stack.synthesise(load_stage(str(out / "other.toml")), out / "stub", out / "other")
        (out / "other/passed").touch()


if __name__ == "__main__":
    synthesise_all(Path(sys.argv[1]))
