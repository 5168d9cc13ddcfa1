"""A stage's file: the example describes every key, and a wrong file is refused with its cause."""

import json
import re
import tomllib
from pathlib import Path
from typing import get_args

import pytest
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from chalicelib.core.errors import BadInput
from chalicelib.core.settings import Rules
from chalicelib.core.stage import StageFile
from chalicelib.core.values import Value
from tests.support.keys import public_pem

EXAMPLE = (Path(__file__).parents[2] / "infra/stages/example.toml").read_text()
TOML_LINE = re.compile(r"^(?:# )?(\w+ = .+|\[\w+\])$", re.MULTILINE)
EVERY_KEY = "\n".join(TOML_LINE.findall(EXAMPLE))
KEY = ec.generate_private_key(ec.SECP256R1())
PRIVATE_PEM = KEY.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()).decode()
ISSUER = 'url = "https://id.example"\naudiences = ["masters"]\n'
HOSTS = 'host_clients = ["server"]\n'
JWKS = 'jwks_url = "https://id.example/keys"\n'


def missing_keys(model, shown):
    for name, field in model.model_fields.items():
        if name not in shown:
            yield name
            continue
        for kind in (field.annotation, *get_args(field.annotation)):
            if isinstance(kind, type) and issubclass(kind, Value) and name != "prizes":
                yield from (f"{name}.{key}" for key in missing_keys(kind, shown[name]))


def test_the_example_shows_every_key():
    assert list(missing_keys(StageFile, tomllib.loads(EVERY_KEY))) == []
    without_one = tomllib.loads(EVERY_KEY.replace("sign_in_url", "other"))
    assert list(missing_keys(StageFile, without_one)) == ["issuer.sign_in_url"]


def test_every_key_in_the_example_is_under_a_comment_that_describes_it():
    paragraphs = EXAMPLE.split("\n\n")
    assert [each for each in paragraphs if TOML_LINE.match(each.partition("\n")[0])] == []


@pytest.mark.parametrize("left_out", ["public_keys|sign_in_url", "jwks_url|web_client_id"])
def test_the_examples_values_are_valid_and_its_rules_are_the_defaults(left_out):
    stage = StageFile(**tomllib.loads(re.sub(rf"(?m)^({left_out}) = .+", "", EVERY_KEY)))
    assert stage.rules.replace(prizes={}).model_dump() == Rules().model_dump()


def listing(*pems):
    return f"[issuer]\n{ISSUER}{HOSTS}public_keys = {json.dumps(pems)}\n"


REFUSED = {
    "set either jwks_url or public_keys": f"[issuer]\n{ISSUER}{HOSTS}",
    "public_keys, and not both": listing(public_pem(KEY)) + JWKS,
    "public_keys.1: this is a private key": listing(public_pem(KEY), PRIVATE_PEM),
    "public_keys.0: this is not a PEM key": listing("a shared secret"),
    "RSA with 2048 bits or more": listing(public_pem(rsa.generate_private_key(65537, 1024))),
    "use a P-256": listing(public_pem(ec.generate_private_key(ec.SECP256K1()))),
    "web_client_id or sign_in_url": listing(public_pem(KEY))
    + 'web_client_id = "a"\nsign_in_url = "https://a"',
    "sign_in_url: must begin with https": listing(public_pem(KEY)) + 'sign_in_url = "javascript:alert(1)"',
    "must not hold state": listing(public_pem(KEY)) + 'web_parameters = { state = "fixed" }',
    "host_issuer: host_clients is required": f"[host_issuer]\n{ISSUER}{JWKS}",
    "must differ from issuer.url": f"[issuer]\n{ISSUER}{JWKS}[host_issuer]\n{ISSUER}{JWKS}{HOSTS}",
    "brand.primary_colour": '[brand]\nprimary_colour = "red; display: none"',
    "brand.logo_url": '[brand]\nlogo_url = "https://cdn.example; script-src */logo.png"',
    "avatar_origins.0": 'avatar_origins = ["https://faces.example/players"]',
    "default_language": 'default_language = "de"',
    "rules: move_secnds": "[rules]\nmove_secnds = 5",
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_wrong_file_is_refused_with_its_cause_and_shows_no_key(tmp_path, cause):
    (tmp_path / "stage.toml").write_text(REFUSED[cause])
    with pytest.raises(BadInput, match=cause) as refusal:
        StageFile.read(tmp_path / "stage.toml")
    assert PRIVATE_PEM.splitlines()[1] not in refusal.value.message


def test_with_a_host_issuer_the_players_issuer_needs_no_host_clients():
    servers = ISSUER.replace("id.example", "servers.example")
    stage = StageFile(**tomllib.loads(f"[issuer]\n{ISSUER}{JWKS}[host_issuer]\n{servers}{JWKS}{HOSTS}"))
    callers = [(issuer.player_claim, issuer.host_clients) for issuer in stage.trusted_issuers()]
    assert callers == [("sub", ()), (None, ("server",))]
