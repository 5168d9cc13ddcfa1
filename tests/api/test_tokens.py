import json
import time
from contextlib import closing

import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa
from jwt.algorithms import RSAAlgorithm, get_default_algorithms

from chalicelib.core.aws.tokens import HOST_SCOPE, Identity, Verifier
from chalicelib.core.errors import NoValidToken
from chalicelib.core.settings import Settings, TrustedIssuer
from chalicelib.local.loopback import HttpReply, Loopback
from tests.support.keys import public_pem

KEY = rsa.generate_private_key(65537, 2048)  # Cognito signs with RS256.
PUBLIC = RSAAlgorithm.to_jwk(KEY.public_key(), as_dict=True) | {"kid": "one", "alg": "RS256", "use": "sig"}
ISSUER = "https://issuer.example.com/pool"
ANA = Identity("ana", host=False)


class Keys:
    """An issuer's JWKS endpoint, which counts its callers and can be made to fail."""

    def __init__(self):
        self.reply = HttpReply(200, {}, json.dumps({"keys": [PUBLIC]}).encode())
        self.fetches = 0
        self.server = Loopback(self._answer)

    def _answer(self, request):
        self.fetches += 1
        return self.reply

    def verifier(self, store=None, **settings):
        usual = {"issuer": ISSUER, "audiences": ("web", "game"), "jwks_url": self.server.url}
        usual["host_clients"] = ("game",)
        return Verifier(Settings.model_construct(**usual | settings), store)


@pytest.fixture
def keys():
    keys = Keys()
    with closing(keys.server):
        yield keys


@pytest.fixture
def verify(keys):
    return keys.verifier().verify


def token(key=KEY, algorithm="RS256", kid="one", **claims):
    claims = {"iss": ISSUER, "aud": "web", "sub": "ana", "exp": time.time() + 60} | claims
    present = {name: value for name, value in claims.items() if value is not None}
    return jwt.PyJWS().encode(
        json.dumps(present).encode(), key, algorithm, headers={"kid": kid} if kid else {}
    )


def code_of(verify, bad):
    with pytest.raises(NoValidToken) as refusal:
        verify(bad)
    return refusal.value.code


def test_both_of_cognito_s_tokens_name_the_player(verify):
    assert verify(token(token_use="id")) == ANA
    assert verify(token(token_use="access", aud=None, client_id="web", scope="openid email")) == ANA


def test_the_client_in_azp_counts_as_an_audience(verify):
    assert verify(token(aud="account", azp="web")) == ANA
    assert code_of(verify, token(aud="account", azp="shop")) == "token_invalid"


SIGNERS = {
    "RS256": KEY,
    "RS512": KEY,
    "PS256": KEY,
    "ES256": ec.generate_private_key(ec.SECP256R1()),
    "ES384": ec.generate_private_key(ec.SECP384R1()),
    "ES512": ec.generate_private_key(ec.SECP521R1()),
    "EdDSA": ed25519.Ed25519PrivateKey.generate(),
}


@pytest.mark.parametrize("algorithm", SIGNERS)
def test_a_published_key_needs_no_alg(keys, verify, algorithm):
    key = SIGNERS[algorithm]
    jwk = get_default_algorithms()[algorithm].to_jwk(key.public_key(), as_dict=True) | {"kid": "one"}
    unreadable = {"kty": "future", "kid": "one"}
    keys.reply = HttpReply(200, {}, json.dumps({"keys": [unreadable, jwk]}).encode())
    assert verify(token(key, algorithm)) == ANA
    assert verify(token(key, algorithm, kid=None)) == ANA


def test_a_published_secret_or_encryption_key_signs_nothing(keys, verify):
    secret = {"kty": "oct", "kid": "secret", "k": "c3Nz" * 16}
    published = [PUBLIC, secret, PUBLIC | {"kid": "for encryption", "use": "enc"}]
    keys.reply = HttpReply(200, {}, json.dumps({"keys": published}).encode())
    assert code_of(verify, token(b"sss" * 16, "HS256", kid="secret")) == "token_invalid"
    assert code_of(verify, token(kid="for encryption")) == "token_invalid"


def test_a_game_signs_with_any_of_its_listed_keys_and_nothing_is_fetched(keys):
    verify = keys.verifier(public_keys=tuple(map(public_pem, SIGNERS.values()))).verify
    for algorithm, key in SIGNERS.items():
        assert verify(token(key, algorithm, kid=None)) == ANA
        assert verify(token(key, algorithm, kid="any")) == ANA
        assert code_of(verify, token(key, algorithm, exp=1)) == "token_expired"
    stranger = ec.generate_private_key(ec.SECP256R1())
    for forged in (token(stranger, "ES256"), token(stranger, "ES256", exp=1), token(None, "none")):
        assert code_of(verify, forged) == "token_invalid"
    assert keys.fetches == 0


def test_each_issuer_speaks_only_for_its_own_callers_and_with_its_own_keys(keys):
    url, key = "https://servers.example.com", SIGNERS["ES256"]
    servers = TrustedIssuer(url=url, public_keys=[public_pem(key)], audiences=["web"], host_clients=["game"])
    verify = keys.verifier(host_clients=(), other_issuers=(servers,)).verify
    as_host = {"scope": HOST_SCOPE, "azp": "game"}
    assert verify(token(key, "ES256", iss=url, **as_host)) == Identity(None, host=True)
    assert verify(token(**as_host)) == ANA
    for wrong in (token(key, "ES256", iss=url), token(key, "ES256"), token(iss=url, **as_host)):
        assert code_of(verify, wrong) == "token_invalid"


def test_an_opaque_token_is_named_as_the_cause(verify):
    with pytest.raises(NoValidToken, match="opaque"):
        verify("8Yk3n0aXq1")


def test_one_known_audience_among_several_is_enough(verify):
    assert verify(token(aud=["shop", "web"])) == ANA


@pytest.mark.parametrize("claims", [{"scope": f"openid {HOST_SCOPE}"}, {"scp": [HOST_SCOPE]}])
@pytest.mark.parametrize("client", ["client_id", "azp"])
def test_the_host_scope_of_a_host_client_makes_a_host_and_never_a_player(verify, claims, client):
    assert verify(token(**claims, **{client: "game"})) == Identity(None, host=True)


@pytest.mark.parametrize(
    "client", [{}, {"client_id": "web"}, {"azp": "web"}, {"aud": "game"}, {"azp": ["game"]}, {"azp": "gam"}]
)
def test_a_player_who_asks_the_issuer_for_the_host_scope_is_still_a_player(verify, client):
    assert verify(token(scope=f"openid {HOST_SCOPE}", **client)) == ANA


def test_a_player_with_the_host_scope_is_refused_on_every_host_route(account, api):
    greedy = {"Authorization": f"Bearer {account.issuer.sign(sub='ana', scope=f'openid {HOST_SCOPE}')}"}
    assert api("POST", "/v1/events", {"events": []}, headers=greedy).status == 403
    assert api("GET", "/v1/players/rival/export", headers=greedy).status == 403
    assert api("GET", "/v1/rewards", headers=greedy).status == 403


def test_a_scope_that_only_resembles_the_host_s_does_not(verify):
    assert verify(token(scope=f"{HOST_SCOPE}ile not-{HOST_SCOPE}", azp="game")) == ANA


def test_the_claim_that_names_the_player_is_a_setting(keys):
    verify = keys.verifier(player_claim="custom:player").verify
    assert verify(token(**{"custom:player": 7})).player_id == "7"
    assert code_of(verify, token()) == "token_invalid"


@pytest.mark.parametrize(
    "claims",
    [
        {"iss": "https://issuer.example.com/other"},
        {"iss": "https://issuer.example.com"},
        {"iss": None},
        {"iss": [ISSUER]},
        {"aud": "shop"},
        {"aud": "shop web"},
        {"aud": None},
        {"aud": None, "client_id": "shop"},
        {"aud": "shop", "client_id": "web"},
        {"aud": "shop", "scope": HOST_SCOPE},
        {"exp": None},
        {"nbf": 2**40},
        {"sub": None},
        {"sub": ""},
        {"sub": ["ana"]},
        {"sub": "x" * 3000},
        {"sub": "\ud800"},
        {"kid": "unknown"},
    ],
    ids=lambda claims: ascii(claims)[:50],
)
def test_a_token_with_a_wrong_claim_is_refused(verify, claims):
    assert code_of(verify, token(**claims)) == "token_invalid"


def test_a_token_expires_with_a_little_allowance_for_clocks(verify):
    assert verify(token(exp=time.time() - 5)) == ANA
    assert code_of(verify, token(exp=time.time() - 60)) == "token_expired"


def test_only_the_issuer_s_key_and_algorithm_will_do(verify):
    for forged in (
        token(rsa.generate_private_key(65537, 2048)),
        token(KEY, "PS256"),
        token(ec.generate_private_key(ec.SECP256R1()), "ES256"),
        token(PUBLIC["n"], "HS256"),
        token(None, "none"),
    ):
        assert code_of(verify, forged) == "token_invalid"


@pytest.mark.parametrize("text", ["", "x", "a.b.c", "ș.ț.ă", "\ud800", "e30.e30.", "W10.W10.AA"], ids=ascii)
def test_text_that_is_no_token_is_refused(verify, text):
    assert code_of(verify, text) == "token_invalid"


def test_keys_are_fetched_once_and_unknown_key_ids_do_not_flood_the_issuer(keys, verify):
    assert [verify(token()) for _ in range(3)] == [ANA] * 3
    assert keys.fetches == 1
    for number in range(10):
        code_of(verify, token(kid=f"unknown-{number}"))
    assert keys.fetches <= 2


@pytest.mark.parametrize(
    ("status", "body"), [(503, b""), (200, b"<html>"), (200, b"[]"), (200, b'{"keys": []}')]
)
def test_an_issuer_s_outage_signs_nobody_out(keys, verify, status, body):
    working, keys.reply = keys.reply, HttpReply(status, {}, body)
    with pytest.raises(ConnectionError):
        verify(token())
    keys.reply = working
    assert verify(token()) == ANA


def test_the_last_good_keys_outlive_the_issuer_and_the_process(keys, system, monkeypatch):
    running = keys.verifier(system.store)
    assert running.verify(token()) == ANA
    keys.reply = HttpReply(503, {}, b"")
    monkeypatch.setattr("chalicelib.core.aws.signing_keys.FRESH_SECONDS", 0)
    for verifier in (running, keys.verifier(system.store)):
        assert verifier.verify(token()) == ANA
        with pytest.raises(ConnectionError):  # Perhaps a new key: not a reason to sign anybody out.
            verifier.verify(token(kid="unknown"))
    assert keys.fetches == 3
