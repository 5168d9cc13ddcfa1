"""A stage file written for an earlier release deploys what it did then.

`released/` has that release's example, and what `chosen` took from that release's template for it.
"""

import json

from chalicelib.core.settings import Rules
from tests.infra.synthesis import RELEASED
from tests.infra.template import Template

LASTING = (
    *("AWS::DynamoDB::", "AWS::S3::Bucket", "AWS::Cognito::", "AWS::EC2::VPC", "AWS::EC2::Subnet"),
    *("AWS::Route53::", "AWS::CertificateManager::", "AWS::SES::EmailIdentity", "AWS::Events::"),
    *("AWS::Scheduler::", "AWS::SNS::", "AWS::ECS::Service", "AWS::EventSchemas::", "AWS::ApiGateway::Stage"),
)
FROM_THE_CODE = ("Content", "DeploymentId")


def chosen(template):
    """What holds data or an address, and what a stage's keys and their defaults decide."""
    api = template.functions["api"]
    found = {"concurrency": api["ReservedConcurrentExecutions"], **api["Environment"]["Variables"]}
    for name, resource in template.resources.items():
        if resource["Type"].startswith(LASTING):
            properties = template.resolve(resource["Properties"])
            kept = {key: value for key, value in properties.items() if key not in FROM_THE_CODE}
            found[name] = [resource["Type"], resource.get("DeletionPolicy"), kept]
    return found | template.resolve(template.raw["Outputs"])


def test_a_released_stage_file_deploys_what_it_did(assemblies):
    then = json.loads((RELEASED / "deployed.json").read_text())
    now = chosen(Template(assemblies / "released", "example", "eu-central-1"))
    assert (then["concurrency"], then["MASTERS_PLAYER_CLAIM"]) == (500, "sub")
    for name in ("MASTERS_RULES", "MASTERS_AUDIENCES"):
        then[name], now[name] = json.loads(then[name]), json.loads(now[name])
    assert Rules(**now.pop("MASTERS_RULES")) == Rules(**then.pop("MASTERS_RULES"))
    rules = now["StorageBucket5CB7C8EA"][2]["LifecycleConfiguration"]["Rules"]
    # One lifecycle rule is new. It is harmless, because that release stored nothing under its prefix.
    rules[:] = [rule for rule in rules if rule.get("Prefix") != "live-rows/"]
    assert {name: now.get(name) for name in then} == then
    assert not [name for name in now if name.startswith("ForwardNotices")]
