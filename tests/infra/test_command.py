import json
import subprocess
import sys
import tomllib

import pytest
from chalice.cli.factory import CLIFactory
from chalice.deploy.validate import validate_configuration

from infra import __main__ as command
from infra.package import ROOT
from tests.infra.cloud import EXAMPLE, MADE

ISSUER = '[issuer]\nurl = "https://id.example"\njwks_url = "https://id.example/keys"\naudiences = ["game"]\n'
HOSTS = 'host_clients = ["game-server"]\n'
DEPLOY = "deploy --all --outputs-file cdk.out/outputs.json"


def test_one_command_bootstraps_and_deploys_what_it_synthesised_and_ends_with_the_notes(cloud, capsys):
    cloud.sandboxed = True
    cloud.run("--deploy")
    assert cloud.cdk_calls == ["bootstrap", DEPLOY]
    *_, address, note = capsys.readouterr().out.splitlines()
    assert address == "masters-prod is at https://masters.example.com"
    assert "sandbox" in note


def test_an_unattended_deploy_is_asked_nothing(cloud):
    cloud.run("--deploy", "--yes")
    assert cloud.cdk_calls == ["bootstrap", f"{DEPLOY} --require-approval never"]


def test_a_diff_changes_nothing(cloud):
    cloud.run("--diff")
    assert (cloud.cdk_calls, cloud.stack) == (["diff --method template"], None)


def test_what_the_account_lacks_stops_a_deploy_unless_the_check_is_waived(cloud):
    cloud.concurrency = 10
    with pytest.raises(SystemExit, match="Nothing was changed"):
        cloud.run("--deploy", "--yes")
    assert (cloud.cdk_calls, cloud.stack) == ([], None)
    cloud.run("--deploy", "--no-check")
    assert cloud.cdk_calls == ["bootstrap", DEPLOY]


@pytest.mark.parametrize("options", ["--check", "--diff", "--deploy --yes --no-check"])
def test_another_accounts_credentials_are_always_refused(cloud, options):
    cloud.stage(account_id="210987654321")
    with pytest.raises(SystemExit, match=r"belongs in account 210987654321, and these .* for 123456789012"):
        cloud.run(*options.split())
    assert (cloud.cdk_calls, cloud.stack) == ([], None)


def test_credentials_that_do_not_work_are_named(cloud):
    cloud.refused = ["GetCallerIdentity"]
    with pytest.raises(SystemExit, match="Cannot reach AWS in eu-central-1"):
        cloud.run("--deploy")


def test_a_first_try_that_fails_leaves_its_storage_in_the_stack_for_the_next(cloud):
    cloud.stage('tags = { team = "whist" }')
    cloud.program("npx", status=1)
    with pytest.raises(SystemExit, match="`cdk bootstrap` failed"):
        cloud.run("--deploy")
    assert cloud.cdk_calls == ["bootstrap"]
    assert list(json.loads(cloud.created["TemplateBody"])["Resources"]) == ["Kept"]
    assert {"Key": "team", "Value": "whist"} in cloud.created["Tags"]
    cloud.program("npx")
    cloud.run("--deploy")
    assert (cloud.calls.count("CreateStack"), cloud.calls.count("DeleteStack")) == (1, 0)


@pytest.mark.parametrize(("status", "anew"), [("ROLLBACK_COMPLETE", 1), ("UPDATE_ROLLBACK_COMPLETE", 0)])
def test_only_a_stack_that_was_never_made_is_made_anew(cloud, status, anew):
    cloud.stack = MADE | {"StackStatus": status}
    cloud.run("--deploy")
    assert (cloud.calls.count("DeleteStack"), cloud.calls.count("CreateStack")) == (anew, anew)


def test_storage_that_cannot_be_made_deploys_nothing(cloud):
    cloud.refused = ["CreateStack"]
    with pytest.raises(SystemExit, match=r"The storage could not be made.*AccessDenied"):
        cloud.run("--deploy")
    assert cloud.cdk_calls == []


def test_only_deploying_needs_docker_and_synthesis_needs_no_account(cloud, tmp_path):
    (tmp_path / "docker").unlink()
    cloud.calls.clear()
    cloud.run()
    with pytest.raises(SystemExit, match="Install docker first"):
        cloud.run("--deploy")
    assert (cloud.cdk_calls, cloud.calls) == ([], [])


def test_the_example_stage_is_never_deployed(cloud):
    with pytest.raises(SystemExit, match="name your own --stage"):
        command.main(["--deploy"])


def test_whoever_deploys_has_the_masters_command_without_the_emulators():
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]
    assert "whist-masters[cli]" in extras["infra"]
    program = (
        "import sys; sys.modules.update(moto=None, ministack=None); "
        "from chalicelib.cli.main import main; main()"
    )

    def masters(*arguments):
        return subprocess.run([sys.executable, "-c", program, *arguments], capture_output=True, text=True)

    assert "--token" in masters("import", "--help").stdout
    assert masters("serve").stderr.endswith("install whist-masters with its `local` extra.\n")


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("prod", EXAMPLE.replace('zone_name = "example.com"', 'zone_name = "ample.com"'), "not in the zone"),
        ("prod", EXAMPLE.replace("alarm_email", "# alarm_email"), "alarm_email: Field required"),
        ("prod", EXAMPLE.replace('"masters.example', '"https://masters.example'), "domain: "),
        ("prod", EXAMPLE + "first_monday = 2026-01-06", "2026-01-06 is a Tuesday"),
        ("prod", EXAMPLE.replace("alarm_email", "alarm_mail"), "alarm_mail: Extra inputs"),
        ("prod", EXAMPLE + "regoin = 1", "regoin: Extra inputs"),
        ("prod", EXAMPLE + "[rules]\nmove_seconds = 0", "rules.move_seconds"),
        ("prod", EXAMPLE + '[issuer]\nurl = "http://id.example.com"', "issuer.url"),
        ("prod", EXAMPLE + ISSUER, "host_clients is required"),
        (
            "prod",
            EXAMPLE + ISSUER + 'host_clients = ["web"]\nweb_client_id = "web"',
            "not list the web client",
        ),
        ("prod", EXAMPLE + ISSUER + HOSTS, "no way to confirm"),
        ("prod", EXAMPLE + ISSUER + HOSTS + 'web_client_id = ""', "no way to confirm"),
        ("prod", EXAMPLE + 'app_link = "https://masters.example.com/app"\n' + ISSUER + HOSTS, "no way to"),
        ("prod", EXAMPLE + ISSUER + HOSTS + 'sign_in_url = "http://localhost/in"', "sign_in_url: must begin"),
        ("prod", EXAMPLE + "warm_throughput = { writes = 100 }", "warm_throughput.writes: .* 4000"),
        ("prod", EXAMPLE + 'embed_origins = ["https://example.com; script-src *"]', "embed_origins"),
        ("prod", EXAMPLE.replace('"eu-central-1"', '"ap-east-1"'), "ap-east-1 has no SES"),
        ("prod", EXAMPLE + "account_id = 123456789012", "account_id: .* string"),
        ("prod", EXAMPLE + 'tags = { "aws:team" = "whist" }', "tags: aws:team is reserved"),
        ("prod", EXAMPLE + 'tags = { team = "a&b" }', "tags.team: "),
        ("prod", EXAMPLE + 'forward_notices_to = "game"', "forward_notices_to: .*arn:aws:events"),
        ("prod", "region: eu-west-1", "not TOML.*line 1"),
        ("My Stage", EXAMPLE, "name: "),
    ],
    ids=lambda value: value[-24:],
)
def test_a_bad_stage_is_refused_with_its_cause(tmp_path, name, text, cause):
    (tmp_path / f"{name}.toml").write_text(text)
    with pytest.raises(SystemExit, match=cause):
        command.main(["--stage", str(tmp_path / f"{name}.toml"), "--out", str(tmp_path / "out")])
    assert not (tmp_path / "out").exists()


def test_an_unknown_stage_says_how_to_make_one():
    with pytest.raises(SystemExit, match=r"copy .*example\.toml"):
        command.main(["--stage", "nowhere"])


def test_chalice_accepts_its_config_for_this_app(monkeypatch):
    monkeypatch.setenv("AWS_CHALICE_CLI_MODE", "true")
    config = CLIFactory(str(ROOT), environ={}).create_config_obj()
    validate_configuration(config)
    assert config.app_name == config.chalice_app.app_name
