"""What a stage's region, tags and bus change in the stack, and the first deploy's first step."""

import json

from cfnlint.api import ManualArgs, lint
from cfnlint.helpers import REGIONS
from cfnlint.schema import PROVIDER_SCHEMA_MANAGER

from chalicelib.tournament.outbox.notices import PUBLIC_SOURCE, SOURCE
from infra.foundation import foundation_of
from infra.stage import WITHOUT_SES, WITHOUT_TEST_EVENTS
from tests.infra.iam import grants_of
from tests.infra.template import Template

GAME_BUS = "arn:aws:events:eu-west-1:210987654321:event-bus/game"


def test_every_region_that_a_stage_may_name_has_all_that_the_stack_makes_there(stack, other_stack):
    used = {each["Type"] for each in stack.resources.values() if each["Type"].startswith("AWS::")}
    named = {region for region in REGIONS if region.count("-") == 2} - WITHOUT_SES
    for region in named:
        lacking = used - set(PROVIDER_SCHEMA_MANAGER.get_resource_types(region))
        assert lacking == ({"AWS::EventSchemas::Schema"} if region in WITHOUT_TEST_EVENTS else set()), region
    assert not [name for name in other_stack.resources if name.startswith("ConsoleEvents")]


def test_a_stages_tags_are_on_both_stacks_and_on_whatever_is_tagged(other_stack):
    ours = {"masters:stage": "other", "team": "whist", "cost centre": "1042"}
    manifest = json.loads((other_stack.folder / "manifest.json").read_text())["artifacts"]
    for name in (other_stack.name, f"{other_stack.name}-certificate"):
        assert manifest[name]["properties"]["tags"] == ours
    for kind in ("Lambda::Function", "S3::Bucket", "ECS::Service", "CloudFront::Distribution"):
        for resource in other_stack.all(kind).values():
            assert ours.items() <= {(tag["Key"], tag["Value"]) for tag in resource["Tags"]}
    assert other_stack.one("ECS::Service")["PropagateTags"] == "SERVICE", "tasks are what Fargate bills"


def test_notices_are_forwarded_to_the_games_bus_and_a_refused_one_rings_an_alarm(other_stack):
    (rule,) = [each for each in other_stack.all("Events::Rule").values() if "EventBusName" in each]
    assert rule["EventBusName"] == other_stack.environment["MASTERS_EVENT_BUS"]
    assert rule["EventPattern"] == {"source": [SOURCE, PUBLIC_SOURCE]}
    (target,) = rule["Targets"]
    assert target["Arn"] == GAME_BUS
    granted = grants_of(other_stack.statements(target["RoleArn"]))
    assert [(grant.action, grant.resource) for grant in granted] == [("events:PutEvents", GAME_BUS)]
    assert target["DeadLetterConfig"]["Arn"].endswith("-failed-calls")


def test_warm_throughput_is_set_on_the_table_and_its_index_only_if_the_stage_asks(stack, assemblies):
    assert "WarmThroughput" not in stack.path.read_text()
    warm = Template(assemblies / "warm", "warm", "eu-central-1")
    table = warm.one("DynamoDB::Table")
    for part in (table, *table["GlobalSecondaryIndexes"]):
        assert part["WarmThroughput"] == {"ReadUnitsPerSecond": 12_000, "WriteUnitsPerSecond": 9_000}
    assert lint(warm.path.read_text(), config=ManualArgs(regions=[warm.region])) == []


def test_the_foundation_is_a_valid_stack_of_all_that_a_rollback_would_strand(stack):
    foundation = foundation_of(stack.raw)
    assert lint(json.dumps(foundation), config=ManualArgs(regions=[stack.region])) == []
    kinds = sorted(each["Type"].removeprefix("AWS::") for each in foundation["Resources"].values())
    assert kinds == ["Cognito::UserPool", "DynamoDB::Table", "IAM::Role", "KMS::Key", *["S3::Bucket"] * 2]
    for name, resource in stack.resources.items():
        if name not in foundation["Resources"]:
            assert resource.get("DeletionPolicy", "Delete") == "Delete"
            assert "DeletionProtection" not in json.dumps(resource)


def test_the_foundation_can_be_deleted_whole_and_the_deploy_only_adds_its_protection(stack):
    for name, first in foundation_of(stack.raw)["Resources"].items():
        assert first["DeletionPolicy"] == "Delete"
        assert first["Properties"].keys() == stack.resources[name]["Properties"].keys()
        assert not first["Properties"].get("DeletionProtectionEnabled")
        assert first["Properties"].get("DeletionProtection") in (None, "INACTIVE")
        final = stack.resources[name]["Properties"]
        changed = {
            key for key in final | first["Properties"] if final.get(key) != first["Properties"].get(key)
        }
        assert changed <= {"DeletionProtection", "DeletionProtectionEnabled"}


def test_the_games_looks_reach_the_functions_the_pages_and_the_edge(other_stack):
    environment = other_stack.environment
    assert json.loads(environment["MASTERS_BRAND"])["name"] == "Кубок <Вист>"
    assert environment["MASTERS_DEFAULT_LANGUAGE"] == "ru"
    assert 'DEFAULT = "ru"' in other_stack.one("CloudFront::Function")["FunctionCode"]
    [page], [colours] = (
        other_stack.folder.glob(f"asset.*/{name}") for name in ("embed.html", "css/brand.css")
    )
    assert "<title>Кубок &lt;Вист&gt;</title>" in page.read_text("utf-8")
    assert "img-src 'self' https://faces.example https://cdn.example;" in page.read_text("utf-8")
    assert "--navy: #4a1230;" in colours.read_text()
