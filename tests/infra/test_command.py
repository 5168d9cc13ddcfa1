import os
import re
import shutil

import pytest
from chalice.cli.factory import CLIFactory
from chalice.deploy.validate import validate_configuration

from infra import __main__ as command
from infra.package import ROOT
from infra.stage import STAGES, Stage

EXAMPLE = (STAGES / "example.toml").read_text()


@pytest.fixture
def programs(tmp_path, monkeypatch):
    """A PATH that holds only stand-ins, which write down how they were called."""
    if os.name == "nt":
        pytest.skip("The stand-ins are shell scripts.")
    folder = tmp_path / "bin"
    folder.mkdir()
    for name in ("node", "npx", "docker"):
        (folder / name).write_text(
            f'#!/bin/sh\necho {name} "$@" >> "{tmp_path}/calls"\nexit ${{STATUS:-0}}\n'
        )
        (folder / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(folder))
    monkeypatch.setattr(command, "write_assembly", lambda stage, out: None)
    monkeypatch.chdir(tmp_path)
    shutil.copy(STAGES / "example.toml", "prod.toml")
    return folder


def test_one_command_bootstraps_and_deploys_what_it_synthesised(programs, tmp_path):
    command.main(["--stage", "prod.toml", "--deploy"])
    assert (tmp_path / "calls").read_text().splitlines() == [
        f"npx --yes {command.CDK_CLI} --app cdk.out bootstrap",
        f"npx --yes {command.CDK_CLI} --app cdk.out deploy --all --outputs-file cdk.out/outputs.json",
    ]


def test_a_failed_bootstrap_deploys_nothing(programs, tmp_path, monkeypatch):
    monkeypatch.setenv("STATUS", "1")
    with pytest.raises(SystemExit, match="`cdk bootstrap` failed"):
        command.main(["--stage", "prod.toml", "--deploy"])
    assert "deploy --all" not in (tmp_path / "calls").read_text()


def test_only_deploying_needs_docker(programs, tmp_path):
    (programs / "docker").unlink()
    command.main(["--stage", "prod.toml"])
    with pytest.raises(SystemExit, match="Install docker first"):
        command.main(["--stage", "prod.toml", "--deploy"])
    assert not (tmp_path / "calls").exists()


def test_the_example_stage_is_never_deployed(programs):
    with pytest.raises(SystemExit, match="name your own --stage"):
        command.main(["--deploy"])


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("prod", EXAMPLE.replace('zone_name = "example.com"', 'zone_name = "ample.com"'), "not in the zone"),
        ("prod", EXAMPLE.replace("alarm_email", "# alarm_email"), "alarm_email: Field required"),
        ("prod", EXAMPLE.replace('"masters.example', '"https://masters.example'), "domain: "),
        ("prod", EXAMPLE + "first_monday = 2026-01-06", "2026-01-06 is a Tuesday"),
        ("prod", EXAMPLE + "regoin = 1", "regoin: Extra inputs"),
        ("prod", EXAMPLE + "[rules]\nmove_seconds = 0", "rules.move_seconds"),
        ("prod", EXAMPLE + '[issuer]\nurl = "http://id.example.com"', "issuer.url"),
        ("prod", EXAMPLE + 'embed_origins = ["https://example.com; script-src *"]', "embed_origins"),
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


def test_the_manual_lists_every_key_of_a_stage():
    listed = re.findall(r"(?:^\||,) `\[?(\w+)", (ROOT / "docs/deploying.md").read_text(), re.MULTILINE)
    assert Stage.model_fields.keys() - {"name"} <= set(listed)


def test_chalice_accepts_its_config_for_this_app(monkeypatch):
    monkeypatch.setenv("AWS_CHALICE_CLI_MODE", "true")
    config = CLIFactory(str(ROOT), environ={}).create_config_obj()
    validate_configuration(config)
    assert config.app_name == config.chalice_app.app_name
