import json
import os
import platform
import re
import subprocess
import sys
from contextlib import closing
from email import message_from_string
from pathlib import Path

import botocore.session
import pytest
from botocore.loaders import Loader
from packaging.utils import canonicalize_name

from infra import package
from infra.package import NOT_DEPLOYED, PYTHON, ROOT

PROBE = Path(__file__).with_name("in_lambda.py")


def wheels(folder):
    for info in folder.glob("*.dist-info"):
        name, version = info.name.removesuffix(".dist-info").split("-")
        yield (
            canonicalize_name(name),
            version,
            message_from_string((info / "WHEEL").read_text()).get_all("Tag"),
        )


def test_every_library_has_its_locked_version(stack):
    locked = re.findall(r"^([\w-]+)==(\S+)", (ROOT / "requirements.lock").read_text(), re.MULTILINE)
    packed = {(name, version) for name, version, _ in wheels(stack.package)}
    assert packed <= set(locked)
    assert {"boto3", "pydantic-core", "tzdata"} <= dict(packed).keys()


def test_every_wheel_fits_lambda(stack):
    assert {each["Runtime"] for each in stack.functions.values()} == {f"python{PYTHON}"}
    assert {each["Architectures"][0] for each in stack.functions.values()} == {"x86_64"}
    native = rf"(cp{PYTHON.replace('.', '')}-cp\d+|cp\d+-abi3)-manylinux_2_(\d|[12]\d|3[0-4])_x86_64"
    for name, _, tags in wheels(stack.package):
        assert any(re.fullmatch(rf"py3-none-any|{native}", tag) for tag in tags), name


def test_nothing_is_packed_that_only_runs_elsewhere(stack):
    assert not NOT_DEPLOYED & {path.name for path in (stack.package / "chalicelib").iterdir()}
    packed = {name for name, _, _ in wheels(stack.package)}
    assert not packed & {"click", "inquirer", "moto", "pip", "rich", "setuptools", "typer"}


def test_each_service_is_found_where_botocores_whole_list_of_endpoints_has_it(stack):
    data = stack.package / "botocore/data"
    packed, whole = botocore.session.Session(), botocore.session.Session()
    packed.register_component("data_loader", Loader([str(data)], include_default_search_paths=False))
    for service in (folder.name for folder in data.glob("*/")):
        assert packed.get_available_regions(service) == whole.get_available_regions(service), service
    assert "eu-central-1" in packed.get_available_regions("sesv2")
    assert (data / "endpoints.json").stat().st_size < 200_000


@pytest.fixture
def lambda_python():
    python = (sys.platform, platform.machine()) == ("linux", "x86_64") and package.lambda_python()
    if not python and not os.environ.get("CI"):
        pytest.skip(f"Running the package needs Python {PYTHON} on x86-64 Linux.")
    assert python, f"Install Python {PYTHON}"
    return python


def test_the_package_imports_and_answers_from_its_own_contents_alone(stack, lambda_python, account, tmp_path):
    with closing(account.emulators.listen()) as aws:
        environment = stack.environment | {
            "MASTERS_TABLE": account.system.settings.table,
            "MASTERS_ISSUER": account.system.settings.issuer,
            "MASTERS_JWKS_URL": account.system.settings.jwks_url,
            "MASTERS_AUDIENCES": json.dumps(account.system.settings.audiences),
            "MASTERS_HOST_CLIENTS": json.dumps(account.system.settings.host_clients),
            "AWS_ENDPOINT_URL": aws.url,
            "PYTHONTZPATH": "",  # Lambda has no time zones of its own.
            "TOKEN": account.issuer.host_token(),
        }
        dummies = {name: value for name, value in os.environ.items() if name.startswith("AWS_")}
        # Without `site`, the only libraries are the standard one and the package.
        command = [lambda_python, "-S", "-B", PROBE, stack.package]
        done = subprocess.run(
            command, env=dummies | environment, cwd=tmp_path, capture_output=True, text=True
        )
    assert done.returncode == 0, done.stdout + done.stderr
    seen = json.loads(done.stdout.splitlines()[-1])
    assert seen["results"] == [{"id": "e1", "status": "accepted", "reason": None}]
    assert seen["name"] == "Ștefan"
    assert "млн" in seen["prizes"]["ru"]
    assert "কো" in seen["prizes"]["bn"]
    assert seen["compiled_at_start"] == []
    assert not {"babel", "jinja2", "jwt", "cryptography"} & set(seen["loaded_at_start"])
    assert {"icalendar", "jinja2", "websockets.sync.client"} <= set(seen["loaded_in_the_end"])
