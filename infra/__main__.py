"""Check, compare or deploy a stage. With no option, only synthesise it, which needs no AWS account."""

import argparse
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from chalicelib.core.errors import BadInput, NotNow, Refusal
from infra import package
from infra.account import Account
from infra.check import Finding, findings_in_account, findings_in_file
from infra.foundation import lay_foundation
from infra.redrive import redrive
from infra.stage import Stage, load_stage

CDK_CLI = "aws-cdk@2.1149.0"


def main(arguments: list[str] | None = None) -> None:
    options = _options(arguments)
    try:
        stage = load_stage(options.stage)
        if stage.name == "example" and (options.check or options.diff or options.deploy or options.redrive):
            raise BadInput("example_stage", "The example's domain is not yours: name your own --stage.")
        if options.check:
            check(Account(stage))
        elif options.redrive:
            redrive(Account(stage))
        elif options.diff:
            _require("node", "npx")
            Account(stage)
            write_assembly(stage, options.out)
            _cdk(options.out, "diff", "--method", "template")
        elif options.deploy:
            _require("node", "npx", "docker")
            account = Account(stage)
            notes = list(findings_in_file(stage)) if options.no_check else check(account)
            write_assembly(stage, options.out)
            lay_foundation(account, options.out)
            deploy(options.out, unattended=options.yes)
            # The CDK's output has pushed the notes off the screen.
            print(f"{stage.prefix} is at {stage.web_url}", *notes, sep="\n")
        else:
            _require("node")
            write_assembly(stage, options.out)
            for finding in findings_in_file(stage):
                print(finding)
    except Refusal as refusal:
        sys.exit(refusal.message)


def _options(arguments: list[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m infra", description=__doc__)
    parser.add_argument("--stage", default="example", help="a name in infra/stages, or a .toml file")
    parser.add_argument("--out", type=Path, default=Path("cdk.out"), help="the folder for the cloud assembly")
    task = parser.add_mutually_exclusive_group().add_argument
    task("--check", action="store_true", help="name what the account lacks, and change nothing")
    task("--diff", action="store_true", help="show what a deploy would change, and change nothing")
    task("--deploy", action="store_true", help="check, then deploy with the current AWS credentials")
    task("--redrive", action="store_true", help="retry the game's events that ended as dead letters")
    parser.add_argument("--yes", action="store_true", help="with --deploy: ask nothing, as in CI")
    parser.add_argument("--no-check", action="store_true", help="with --deploy: skip a mistaken check")
    options = parser.parse_args(arguments)
    if (options.yes or options.no_check) and not options.deploy:
        parser.error("--yes and --no-check go with --deploy")
    return options


def check(account: Account) -> list[Finding]:
    """Refuses if a deploy would fail. Otherwise returns the notes about what is left to do."""
    stage, found = account.stage, findings_in_account(account)
    print(f"Checked {stage.prefix} in account {account.id}, {stage.region}.", *found, sep="\n", flush=True)
    if any(finding.stops for finding in found):
        raise NotNow("account_lacks", "A deploy would fail until each STOP is fixed. Nothing was changed.")
    return found


def write_assembly(stage: Stage, out: Path) -> None:
    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise BadInput("bad_out", f"Cannot make the folder {out}: {error.strerror}") from None
    from infra.stack import synthesise  # The CDK takes seconds to load, so the stage is checked first.

    with tempfile.TemporaryDirectory() as folder:
        package.build(Path(folder))
        synthesise(stage, Path(folder), out.resolve())
    print(f"Synthesised {stage.prefix} into {out}", flush=True)


def deploy(out: Path, *, unattended: bool = False) -> None:
    """Bootstrapping an account a second time changes nothing."""
    approval = ["--require-approval", "never"] if unattended else []
    _cdk(out, "bootstrap")
    _cdk(out, "deploy", "--all", "--outputs-file", str(out / "outputs.json"), *approval)


def _cdk(out: Path, *command: str) -> None:
    if subprocess.run([shutil.which("npx") or "npx", "--yes", CDK_CLI, "--app", out, *command]).returncode:
        raise NotNow("not_deployed", f"`cdk {command[0]}` failed. Running this again is safe.")


def _require(*programs: str) -> None:
    if missing := [program for program in programs if not shutil.which(program)]:
        raise NotNow("missing_program", f"Install {' and '.join(missing)} first: see docs/deploying.md.")


if __name__ == "__main__":
    main()
