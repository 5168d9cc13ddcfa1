"""The handlers of app.py. They share one package, and each has its own function, role and log."""

from pathlib import Path
from typing import NamedTuple

from aws_cdk import Duration
from aws_cdk import aws_iam as iam
from aws_cdk import aws_lambda as lambda_
from constructs import Construct

from infra.common import accept, log_group
from infra.package import PYTHON
from infra.permissions import Permissions
from infra.stage import Stage


class Size(NamedTuple):
    megabytes: int
    seconds: int


SIZES = {
    "api": Size(1024, 28),
    # Sized for a season's end, which ranks every player. A quiet minute costs only a few milliseconds.
    "advance": Size(3008, 900),
    "intake": Size(512, 120),
    "step": Size(1024, 120),
    "ops": Size(3008, 900),
    "look": Size(1024, 60),
    "mail_events": Size(512, 30),
}


class Functions(Construct):
    def __init__(
        self,
        scope: Construct,
        stage: Stage,
        package: Path,
        environment: dict[str, str],
        permissions: Permissions,
    ) -> None:
        super().__init__(scope, "Functions")
        accept(self, "L1", f"The package is built, compiled and tested for Python {PYTHON}.")
        code = lambda_.Code.from_asset(str(package))
        self.named: dict[str, lambda_.Function] = {}
        for name, size in SIZES.items():
            role = iam.Role(self, f"{name}Role", assumed_by=iam.ServicePrincipal("lambda.amazonaws.com"))
            permissions.grant(role, name)
            logs = log_group(self, f"{name}Logs")
            logs.grant_write(role)
            self.named[name] = lambda_.Function(
                self,
                name,
                function_name=f"{stage.prefix}-{name}",
                runtime=lambda_.Runtime(f"python{PYTHON}", lambda_.RuntimeFamily.PYTHON),
                architecture=lambda_.Architecture.X86_64,
                code=code,
                handler="app.app" if name == "api" else f"app.{name}",
                memory_size=size.megabytes,
                timeout=Duration.seconds(size.seconds),
                # The cap keeps a crowd of readers from taking the concurrency that the weekend needs.
                reserved_concurrent_executions=(stage.api_concurrency or None) if name == "api" else None,
                environment=environment,
                role=role,
                log_group=logs,
                # Lambda's own lines about each successful call would cost almost as much as the calls.
                logging_format=lambda_.LoggingFormat.JSON if name == "api" else None,
                system_log_level_v2=lambda_.SystemLogLevel.WARN if name == "api" else None,
            )
