import io
import json

import dns.exception
import dns.resolver
import pytest

from chalicelib.local.emulators import ACCOUNT
from tests.infra.cloud import MADE

GAME_BUS = f"arn:aws:events:eu-west-1:{ACCOUNT}:event-bus/game"
ISSUER = '[issuer]\nurl = "https://id.example"\njwks_url = "https://id.example/keys"\naudiences = ["game"]\n'
ISSUER += 'host_clients = ["game-server"]\nweb_client_id = "web"\n'


@pytest.fixture
def check(cloud, capsys):
    """The findings, after making sure that the exit status agrees with them."""

    def findings():
        try:
            cloud.run("--check")
            stopped = False
        except SystemExit:
            stopped = True
        heading, *found = capsys.readouterr().out.splitlines()
        assert heading == f"Checked masters-prod in account {ACCOUNT}, eu-central-1."
        assert stopped == any(line.startswith("STOP") for line in found)
        return "\n".join(found)

    return findings


def add_record(cloud, name, kind, value):
    record = {"Name": name, "Type": kind, "TTL": 60, "ResourceRecords": [{"Value": value}]}
    batch = {"Changes": [{"Action": "CREATE", "ResourceRecordSet": record}]}
    cloud.client("route53").change_resource_record_sets(HostedZoneId=cloud.zone, ChangeBatch=batch)


def test_the_example_lacks_nothing_in_a_usual_account_and_the_check_only_reads(cloud, check):
    cloud.calls.clear()
    assert check() == ""
    assert all(name.startswith(("Get", "List", "Describe")) for name in cloud.calls)
    assert cloud.cdk_calls == []


def test_a_new_account_hears_all_that_it_lacks_at_once(cloud, check):
    cloud.concurrency, cloud.vcpus, cloud.sandboxed = 10, 6, True
    cloud.stage(zone_id="Z404")
    cloud.program("docker", status=1)
    docker, zone, concurrency, fargate, sandbox = check().splitlines()
    assert docker.startswith("STOP  Docker is not running")
    assert zone == f"STOP  zone_id: account {ACCOUNT} has no Route 53 zone Z404."
    assert concurrency.startswith("STOP")
    assert "Set api_concurrency = 0," in concurrency
    assert fargate.startswith("note  Fargate's quota of on-demand vCPUs is 6.")
    assert sandbox.startswith("note  SES in eu-central-1 is in its sandbox")


def test_a_small_quota_can_be_deployed_without_a_cap(cloud, check):
    cloud.concurrency = 10
    cloud.stage(api_concurrency=0)
    assert check().startswith("note  With Lambda's quota of 10")


def test_three_copies_of_the_example_share_the_usual_quota_and_a_fourth_is_stopped(cloud, check):
    cloud.reserved = {"masters-a-api": 300, "masters-b-api": 300}
    assert check() == ""
    cloud.reserved["masters-c-api"] = 300
    assert "room to reserve 0, not 300" in check()


def test_a_second_stage_from_a_released_file_is_told_what_fits_and_the_first_still_upgrades(cloud, check):
    cloud.stage(api_concurrency=None)
    cloud.reserved = {"masters-first-api": 500}
    assert "Set api_concurrency = 400," in check()
    cloud.reserved = {"masters-prod-api": 500, "masters-second-api": 400}
    assert check() == ""


def test_the_zone_must_be_the_named_one_public_and_delegated(cloud, check):
    cloud.stage(zone_name="masters.example.com")
    assert "is the zone example.com, not masters.example.com" in check()
    cloud.stage()
    ours = cloud.delegated_to[0]
    for cloud.delegated_to in ([], ["ns1.registrar.example"]):
        assert check().startswith("STOP  DNS does not lead to the zone example.com")
    assert ours in check()
    private = cloud.client("route53").create_hosted_zone(
        Name="example.com",
        CallerReference="2",
        HostedZoneConfig={"PrivateZone": True},
        VPC={"VPCRegion": "eu-central-1", "VPCId": "vpc-1"},
    )
    cloud.stage(zone_id=private["HostedZone"]["Id"].rpartition("/")[2])
    assert "is private" in check()


def test_a_stale_delegation_stops_the_deploy_but_a_slow_resolver_does_not(cloud, check):
    cloud.dns_error = dns.resolver.NoNameservers()
    assert check().startswith("STOP  DNS does not lead to the zone example.com")
    cloud.dns_error = dns.exception.Timeout()
    assert check().startswith("note  Could not check the zone")


def test_the_nearest_caa_records_must_allow_amazon(cloud, check):
    others, amazon = '0 issue "letsencrypt.org"', '0 issue "Amazontrust.com; account=1"'
    cloud.caa = {"example.com": [others, '0 issuewild "amazon.com"']}
    assert check().startswith("STOP  The CAA records of example.com do not let Amazon")
    for cloud.caa["masters.example.com"] in ([others, amazon], ['0 iodef "mailto:a@example.com"']):
        assert check() == ""
    cloud.caa["play.masters.example.com"] = ['0 issue ";"']
    assert check().startswith("STOP  The CAA records of play.masters.example.com")
    cloud.deployed()
    assert check().startswith("note  The CAA records of play.masters.example.com")


def test_names_in_use_stop_a_first_deploy_but_not_the_stage_that_made_them(cloud, check):
    add_record(cloud, "masters.example.com", "TXT", '"harmless"')
    add_record(cloud, "www.example.com", "A", "192.0.2.1")
    assert check() == ""
    add_record(cloud, "play.masters.example.com", "A", "192.0.2.1")
    cloud.client("sesv2").create_email_identity(EmailIdentity="masters.example.com")
    record, identity = check().splitlines()
    assert record.startswith("STOP  domain: play.masters.example.com is in use (A).")
    assert identity.startswith("STOP  domain: masters.example.com is an SES identity already")
    cloud.deployed()
    assert check() == ""
    cloud.stack = MADE | {"StackStatus": "UPDATE_IN_PROGRESS"}
    assert check() == ""


def test_the_zones_own_name_may_be_the_domain_but_not_a_name_that_it_delegates(cloud, check):
    add_record(cloud, "masters.example.com", "NS", "ns1.elsewhere.example")
    assert "masters.example.com is in use (NS)" in check()
    cloud.stage(domain="example.com")
    assert check() == ""


def test_the_engine_needs_a_vpc_and_two_vcpus(cloud, check):
    cloud.vcpus, cloud.vpcs = 1, 5
    fargate, network = check().splitlines()
    assert fargate.startswith("STOP  Fargate's")
    assert network.startswith("STOP  The engine needs a VPC")


def test_a_sender_outside_the_domain_must_really_be_verified(cloud, check):
    cloud.stage(mail_from="finals@mail.game.example", mail_from_verified=True)
    assert "has not verified finals@mail.game.example" in check()
    cloud.verified = {"game.example"}
    assert check() == ""


def test_the_pool_with_a_claim_that_matches_no_player_is_noted(cloud, check):
    cloud.stage(player_claim=None)
    assert check().startswith("note  player_claim: in the stack's Cognito pool `sub` is never")


@pytest.mark.parametrize("options", [[], ["--deploy", "--no-check"]])
def test_what_the_file_alone_shows_is_said_without_a_check_too(cloud, capsys, options):
    cloud.stage(ISSUER)
    cloud.run(*options)
    claim = capsys.readouterr().out.splitlines()[-1]
    assert claim.startswith('note  player_claim: "username" is the example')


def test_a_name_that_cognito_refuses_stops_the_deploy(cloud, tmp_path, capsys):
    with pytest.raises(SystemExit):
        cloud.run("--check", "--stage", str((tmp_path / "prod.toml").rename("aws-prod.toml")))
    assert "STOP  Rename the stage" in capsys.readouterr().out


def test_an_issuer_must_give_public_keys(account, cloud, check, monkeypatch):
    served = account.issuer.server.answer(None).body
    monkeypatch.setattr("urllib.request.OpenerDirector.open", lambda *_, **__: io.BytesIO(served))
    cloud.stage(ISSUER, player_claim="sub")
    assert check() == ""
    shared_secret = json.dumps({"keys": [{"kty": "oct", "kid": "1", "k": "c2VjcmV0"}]}).encode()
    for served in (b"<html>", b"{}", b"[]", shared_secret):
        assert check().startswith("note  jwks_url: https://id.example/keys gives no public keys"), served


def test_the_games_bus_must_exist_if_it_can_be_seen(cloud, check):
    cloud.stage(forward_notices_to=GAME_BUS.replace(ACCOUNT, "210987654321"))
    assert check() == ""
    cloud.stage(forward_notices_to=GAME_BUS)
    assert check() == f"STOP  forward_notices_to: there is no bus {GAME_BUS}."
    cloud.client("events", region_name="eu-west-1").create_event_bus(Name="game")
    assert check() == ""


def test_a_deployed_stage_is_told_if_nobody_gets_its_alarms(cloud, check):
    topic = cloud.client("sns").create_topic(Name="alarms")["TopicArn"]
    cloud.deployed(AlarmTopic=topic)
    assert check() == "note  Alarms reach nobody until operator@example.com confirms SNS's email."
    cloud.client("sns").subscribe(TopicArn=topic, Protocol="email", Endpoint="operator@example.com")
    assert check() == ""


def test_what_may_not_be_read_is_said_and_stops_nothing(cloud, check):
    cloud.refused, cloud.sandboxed = ["GetHostedZone"], True
    zone, sandbox = check().splitlines()
    assert zone.startswith("note  Could not check the zone: An error occurred (AccessDenied)")
    assert "sandbox" in sandbox
