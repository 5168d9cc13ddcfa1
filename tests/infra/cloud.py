"""An account to deploy into: moto, with canned replies where it has none or is slow to load."""

import json
from types import SimpleNamespace

import dns.rdata
import dns.resolver
from botocore.validate import validate_parameters

from infra import __main__ as command
from infra.stage import STAGES

EXAMPLE = (STAGES / "example.toml").read_text()
KEPT = {"Type": "AWS::S3::Bucket", "Properties": {}, "DeletionPolicy": "Retain"}
MADE = {"StackName": "masters-prod", "CreationTime": "2026-03-02", "StackStatus": "CREATE_COMPLETE"}


class Cloud:
    """It starts with all that the stage `prod.toml` needs."""

    def __init__(self, emulators, folder, monkeypatch):
        self.client, self.calls, self._folder = emulators.session.client, [], folder
        self.concurrency, self.reserved, self.vcpus, self.vpcs = 1000, {}, 4000, 1
        self.stack = self.created = self.dns_error = None
        self.caa = {}
        self.sandboxed, self.verified, self.refused = False, (), ()
        emulators.session.events.register("before-parameter-build", self._note)
        emulators.session.events.register("before-call", self._canned)
        monkeypatch.setattr("boto3.client", self.client)
        monkeypatch.setattr("moto.route53.models.create_route53_zone_id", lambda **_: f"Z{len(self.calls)}")
        monkeypatch.setattr(dns.resolver, "resolve", self._resolve)
        monkeypatch.setattr(command, "write_assembly", self._write_assembly)
        monkeypatch.setenv("PATH", str(folder))
        monkeypatch.chdir(folder)
        for name in ("node", "npx", "docker"):
            self.program(name)
        made = self.client("route53").create_hosted_zone(Name="example.com", CallerReference="1")
        self.zone = made["HostedZone"]["Id"].rpartition("/")[2]
        self.delegated_to = made["DelegationSet"]["NameServers"]
        self.stage()

    def stage(self, more="", **keys):
        keys = {"zone_id": self.zone} | keys
        lines = [line for line in EXAMPLE.splitlines() if line.partition(" ")[0] not in keys]
        lines += [f"{key} = {json.dumps(value)}" for key, value in keys.items() if value is not None]
        (self._folder / "prod.toml").write_text("\n".join([*lines, more]))

    def program(self, name, status=0):
        path = self._folder / name
        path.write_text(f'#!/bin/sh\necho "$@" >> "{path}.calls"\nexit {status}\n')
        path.chmod(0o755)

    def run(self, *options):
        command.main(["--stage", "prod.toml", *options])

    @property
    def cdk_calls(self):
        path = self._folder / "npx.calls"
        lines = path.read_text().splitlines() if path.exists() else []
        return [line.removeprefix(f"--yes {command.CDK_CLI} --app cdk.out ") for line in lines]

    def deployed(self, **outputs):
        outputs = {"Url": "https://masters.example.com"} | outputs
        self.stack = MADE | {"Outputs": [{"OutputKey": key, "OutputValue": outputs[key]} for key in outputs]}

    def _write_assembly(self, stage, out):
        out.mkdir(exist_ok=True)
        resources = {"Kept": KEPT, "Other": {"Type": "AWS::SQS::Queue"}}
        (out / f"{stage.prefix}.template.json").write_text(json.dumps({"Resources": resources}))

    def _resolve(self, name, kind):
        if self.dns_error:
            raise self.dns_error
        texts = [f"{server}." for server in self.delegated_to] if kind == "NS" else self.caa.get(name)
        if not texts:
            raise dns.resolver.NXDOMAIN
        return [dns.rdata.from_text("IN", kind, text) for text in texts]

    def _note(self, model, params, **_):
        self.calls.append(model.name)
        self._params = params

    def _canned(self, model, **_):
        reply = "AccessDenied" if model.name in self.refused else self._reply(model.name, self._params)
        if isinstance(reply, str):
            return SimpleNamespace(status_code=400), {"Error": {"Code": reply, "Message": "No."}}
        if reply and model.output_shape:
            validate_parameters(reply, model.output_shape)
        return None if reply is None else (SimpleNamespace(status_code=200), reply)

    def _reply(self, operation, params):
        """A reply, an error's code, or None to leave it to moto."""
        match operation:
            case "GetAccountSettings":
                free = self.concurrency - sum(self.reserved.values())
                limits = {"ConcurrentExecutions": self.concurrency, "UnreservedConcurrentExecutions": free}
                return {"AccountLimit": limits}
            case "GetFunctionConcurrency":
                reserved = self.reserved.get(params["FunctionName"])
                return {"ReservedConcurrentExecutions": reserved} if reserved else "ResourceNotFoundException"
            case "GetServiceQuota" if params["ServiceCode"] == "fargate":
                return {"Quota": {"Value": float(self.vcpus)}}
            case "DescribeVpcs":
                return {"Vpcs": [{}] * self.vpcs}
            case "GetAccount":
                return {"ProductionAccessEnabled": not self.sandboxed, "SendingEnabled": True}
            case "GetEmailIdentity" if params["EmailIdentity"] in self.verified:
                return {"VerifiedForSendingStatus": True}
            case "DescribeStacks":
                return {"Stacks": [self.stack]} if self.stack else "ValidationError"
            case "CreateStack" if self.stack:
                return "AlreadyExistsException"
            case "CreateStack":
                self.created, self.stack = params, MADE
                return {}
            case "DeleteStack":
                self.stack = None
                return {}
        return None
