import os
import shutil
import subprocess
import sys

import pytest

from infra.package import ROOT
from tests.infra.cloud import Cloud
from tests.infra.template import Template


@pytest.fixture(scope="session")
def assemblies(tmp_path_factory):
    """Synthesised once a run, with no AWS settings: xdist's other workers wait for the first."""
    if not shutil.which("node") and not os.environ.get("CI"):
        pytest.skip("The CDK needs Node.js.")
    fcntl = pytest.importorskip("fcntl", reason="These tests share one synthesis through a POSIX lock.")
    base = tmp_path_factory.getbasetemp()
    out = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "assemblies"
    with out.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not out.exists():
            out.mkdir()
            environment = {name: text for name, text in os.environ.items() if not name.startswith("AWS_")}
            done = subprocess.run(
                [sys.executable, "-m", "tests.infra.synthesis", out],
                cwd=ROOT,
                env=environment | {"AWS_EC2_METADATA_DISABLED": "true"},
                capture_output=True,
                text=True,
            )
            (out / "failure").write_text(done.stdout + done.stderr if done.returncode else "")
    if failure := (out / "failure").read_text():
        pytest.fail(failure, pytrace=False)
    return out


@pytest.fixture(scope="session")
def stack(assemblies):
    """What `python -m infra --out DIR` writes."""
    return Template(assemblies / "example", "example", "eu-central-1")


@pytest.fixture(scope="session")
def other_stack(assemblies):
    """A stage with its own issuer, its own rules and a restored table, in a region with no test events."""
    return Template(assemblies / "other", "other", "il-central-1")


@pytest.fixture
def cloud(account, tmp_path, monkeypatch):
    if os.name == "nt":
        pytest.skip("The stand-ins are shell scripts.")
    return Cloud(account.emulators, tmp_path, monkeypatch)
