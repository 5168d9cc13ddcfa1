"""Set up .venv from requirements.lock, then run something in it.

python3 scripts/dev.py setup          nothing more
python3 scripts/dev.py test [ARGS]    the tests
python3 scripts/dev.py lint           ruff, mypy and import-linter
python3 scripts/dev.py lock           rewrite requirements.lock from pyproject.toml
python3 scripts/dev.py serve [ARGS]   or any other `masters` command
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
BIN = VENV / ("Scripts" if os.name == "nt" else "bin")
LOCK = "requirements.lock"
# Files with few tests are the slow ones here, and xdist would otherwise leave them to the end.
SPREAD = ("--numprocesses=auto", "--maxprocesses=4", "--dist=loadfile", "--no-loadscope-reorder")


def run(program: str, *arguments: str, cwd: Path | None = ROOT) -> None:
    environment = os.environ | {
        "VIRTUAL_ENV": str(VENV),
        "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}",
        "PYTHONDONTWRITEBYTECODE": "",  # Without bytecode, each process compiles the emulators anew.
    }
    if status := subprocess.call([str(BIN / program), *arguments], cwd=cwd, env=environment):
        sys.exit(status)


def set_up(extra: str) -> None:
    wanted = hashlib.sha256((ROOT / LOCK).read_bytes() + (ROOT / "pyproject.toml").read_bytes()).hexdigest()
    stamp = VENV / f"installed-{extra}"
    if stamp.exists() and stamp.read_text() == wanted:
        return
    print("Installing into .venv; this happens once.", file=sys.stderr, flush=True)
    if not (BIN / "uv").exists():
        venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
        run("python", "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "-c", LOCK, "uv")
    run("uv", "pip", "install", "--quiet", "--constraint", LOCK, "--editable", f".[{extra}]")
    stamp.write_text(wanted)


def main(command: str = "--help", *arguments: str) -> None:
    if command in ("-h", "--help"):
        sys.exit(__doc__)
    set_up("dev" if command in ("setup", "test", "lint", "lock") else "local")
    if command == "test":
        run("pytest", *SPREAD, *arguments)
    elif command == "lint":
        run("ruff", "check")
        run("ruff", "format", "--check")
        run("mypy")
        run("lint-imports")
    elif command == "lock":
        options = "--quiet --universal --python-version=3.11 --extra=dev --no-header --no-annotate"
        run("uv", "pip", "compile", *options.split(), "pyproject.toml", "--output-file", LOCK, *arguments)
    elif command != "setup":
        run("masters", command, *arguments, cwd=None)


if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036 - this script runs before anything checks the version.
        sys.exit("Whist Masters needs Python 3.11 or later.")
    try:
        main(*sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)
