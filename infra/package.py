"""The functions' package: Lambda's wheels at the locked versions, without the files that we never use."""

import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
from collections.abc import Callable, Sequence
from pathlib import Path

import botocore.session
from uv import find_uv_bin

from chalicelib.core.errors import NotNow
from chalicelib.core.i18n.languages import LANGUAGES

ROOT = Path(__file__).parent.parent
PYTHON = "3.13"
PLATFORM = "x86_64-manylinux_2_34"
NOT_DEPLOYED = {"cli", "engine", "local", "web"}


def build(folder: Path) -> None:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    install(folder, [needed for needed in project["dependencies"] if not needed.startswith("chalice")])
    shutil.copy(ROOT / "app.py", folder)
    shutil.copytree(ROOT / "chalicelib", folder / "chalicelib", ignore=shutil.ignore_patterns("__pycache__"))
    _keep(folder / "chalicelib", lambda path: path.name not in NOT_DEPLOYED)
    _keep_services(folder / "botocore/data", services_called(folder / "chalicelib"))
    _keep(folder / "babel/locale-data", lambda path: path.stem.split("_")[0] in {*LANGUAGES, "root"})
    compile_bytecode(folder)


def install(folder: Path, requirements: Sequence[str]) -> None:
    """Install the requirements, and the two files of Chalice that run in Lambda. The rest is its CLI."""
    for wanted in (requirements, ["--no-deps", "chalice"]):
        done = _uv(
            *("pip", "install", "--target", folder, "--constraint", ROOT / "requirements.lock"),
            *("--python", sys.executable, "--python-version", PYTHON, "--python-platform", PLATFORM),
            *("--only-binary", ":all:", "--link-mode", "copy", *wanted),
        )
        if done.returncode:
            raise NotNow("no_package", f"Could not install the functions' dependencies:\n{done.stderr}")
    _keep(folder / "chalice", lambda path: path.name in ("__init__.py", "app.py"))
    # Scripts and their records name this machine's Python, which would change the package's hash.
    _keep(folder, lambda path: path.name != "bin")
    for record in folder.glob("*.dist-info/RECORD"):
        record.unlink()


def services_called(source: Path) -> set[str]:
    """The services named in `client("...")` calls."""
    texts = (path.read_text("utf-8") for path in source.rglob("*.py"))
    return {service for text in texts for service in re.findall(r'\bclient\(\s*"([a-z0-9-]+)"', text)}


def compile_bytecode(folder: Path) -> None:
    """Lambda's disk is read-only, so without this every cold start would compile all that it imports."""
    if python := lambda_python():
        # Zipping resets each file's time, so the bytecode must not depend on it.
        options = ["-q", "-j0", "--invalidation-mode", "unchecked-hash", "-s", str(folder), "-p", "/var/task"]
        subprocess.run([python, "-m", "compileall", *options, folder], check=True)
    else:
        print(f"No Python {PYTHON} here, so the package has no bytecode and starts slowly.", file=sys.stderr)
        print(f"To get one: uv python install {PYTHON}", file=sys.stderr)


def lambda_python() -> str | None:
    """An interpreter on this machine of the version that the functions run on."""
    # The variable makes pyenv's shim answer for a version that is installed but not selected.
    return _uv("python", "find", "--no-project", PYTHON, PYENV_VERSION=PYTHON).stdout.strip() or None


def _uv(*arguments: str | Path, **environment: str) -> subprocess.CompletedProcess[str]:
    command = [find_uv_bin(), *arguments]
    return subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)


def _keep_services(data: Path, services: set[str]) -> None:
    """Also trim the list of endpoints, or each cold start would read a megabyte of them."""
    _keep(data, lambda path: path.is_file() or path.name in services)
    session = botocore.session.Session()
    prefixes = {session.get_service_model(service).endpoint_prefix for service in services}
    endpoints = json.loads((data / "endpoints.json").read_bytes())
    for partition in endpoints["partitions"]:
        partition["services"] = {key: each for key, each in partition["services"].items() if key in prefixes}
    (data / "endpoints.json").write_text(json.dumps(endpoints))


def _keep(folder: Path, wanted: Callable[[Path], bool]) -> None:
    for path in [path for path in folder.iterdir() if not wanted(path)]:
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink()
