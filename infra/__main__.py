"""Synthesise a stage, with no AWS account and no Docker; with --deploy, also deploy it."""

import argparse
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from chalicelib.core.errors import BadInput, NotNow, Refusal
from infra import package
from infra.stage import Stage, load_stage

CDK_CLI = "aws-cdk@2.1149.0"


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m infra", description=__doc__)
    parser.add_argument("--stage", default="example", help="a name in infra/stages, or a .toml file")
    parser.add_argument("--out", type=Path, default=Path("cdk.out"), help="the folder for the cloud assembly")
    parser.add_argument("--deploy", action="store_true", help="deploy with the current AWS credentials")
    options = parser.parse_args(arguments)
    try:
        stage = load_stage(options.stage)
        if options.deploy and stage.name == "example":
            raise BadInput("example_stage", "The example's domain is not yours: name your own --stage.")
        _require("node", *(["npx", "docker"] if options.deploy else []))
        write_assembly(stage, options.out)
        print(f"Synthesised {stage.prefix} into {options.out}")
        if options.deploy:
            deploy(options.out)
    except Refusal as refusal:
        sys.exit(refusal.message)


def write_assembly(stage: Stage, out: Path) -> None:
    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise BadInput("bad_out", f"Cannot make the folder {out}: {error.strerror}") from None
    from infra.stack import synthesise  # The CDK takes seconds to load, which a bad stage need not wait for.

    with tempfile.TemporaryDirectory() as folder:
        package.build(Path(folder))
        synthesise(stage, Path(folder), out.resolve())


def deploy(out: Path) -> None:
    """Bootstrapping does nothing where it is done already."""
    cdk = [shutil.which("npx") or "npx", "--yes", CDK_CLI, "--app", str(out)]
    for command in (["bootstrap"], ["deploy", "--all", "--outputs-file", str(out / "outputs.json")]):
        if subprocess.run([*cdk, *command]).returncode:
            raise NotNow("not_deployed", f"`cdk {command[0]}` failed. Running this again is safe.")


def _require(*programs: str) -> None:
    if missing := [program for program in programs if not shutil.which(program)]:
        raise NotNow("missing_program", f"Install {' and '.join(missing)} first: see docs/deploying.md.")


if __name__ == "__main__":
    main()
