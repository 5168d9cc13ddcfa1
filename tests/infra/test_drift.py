"""Code and stack cannot drift: the template is held to what a local run has and does."""

import json
import re
from collections import defaultdict
from contextlib import closing
from typing import NamedTuple

import pytest

from app import app
from benchmarks import cost
from chalicelib.cli.files.reading import read_events
from chalicelib.cli.story import Story
from chalicelib.core.events import order
from chalicelib.core.log import log
from chalicelib.core.settings import Settings
from chalicelib.core.system import current
from chalicelib.local.account import KEY_ID, NAME, ROLE_ARN, Account, function_arn
from chalicelib.local.clock import Clock
from chalicelib.local.emulators import ACCOUNT, REGION
from chalicelib.local.runtime import Runtime
from chalicelib.tournament.finals.store import load_weekend
from infra.package import ROOT
from tests.conftest import SEASON_3_START
from tests.infra.iam import Ask, asks_of, grants_of
from tests.infra.rare_calls import make_rare_calls

MAIL_FROM = "masters@masters.example.com"
# One test pays for a synthesis and a whole demo.
pytestmark = pytest.mark.timeout(900)


class Seen(NamedTuple):
    asks: dict
    """By role."""
    services: set


def arn(service, resource):
    return f"arn:aws:{service}:{REGION}:{ACCOUNT}:{resource}"


@pytest.fixture(scope="session")  # As wide as `stack`, so it runs while another worker synthesises.
def seen():
    """Every call of a full demo, and then of all that a demo never does."""
    seen = Seen(defaultdict(set), set())

    def note(call, perform):
        if call.role:
            seen.services.add(
                {"sfn": "stepfunctions", "eventbridge": "events"}.get(call.service, call.service)
            )
            seen.asks["api" if call.role == "app" else call.role].update(asks_of(call, arn))
        return perform()

    with closing(Account(Clock(SEASON_3_START), mail_from=MAIL_FROM, queues=True)) as account:
        account.emulators.interceptors.append(note)
        with closing(Runtime(account)) as runtime:
            runtime.invoke("advance", {})
            events = sorted(read_events(ROOT / "tests/samples/season-3.csv"), key=order)
            record = Story(runtime, 3).tell(events, seed=0)
            assert record["state"] == "completed"
            make_rare_calls(runtime)
    return seen


@pytest.fixture(scope="module")
def asked(seen, stack):
    """Each role's asks, with the names that the template's environment gives in place of local ones."""
    given = {name.removeprefix("MASTERS_").lower(): value for name, value in stack.environment.items()}
    names = {
        "dynamodb": {NAME: given["table"]},
        "s3": {NAME: given["bucket"]},
        "events": {NAME: given["event_bus"]},
        "scheduler": {NAME: given["schedule_group"]},
        "ses": {NAME: given["mail_configuration_set"]},
        "states": {NAME: given["state_machine_arn"].rpartition(":")[2]},
        "ecs": {f"{NAME}/{NAME}": f"{given['engine_cluster']}/{given['engine_service']}"},
        "sqs": {f"{NAME}-events": given["events_queue_url"].rpartition("/")[2]},
        "kms": {arn("kms", f"key/{KEY_ID}"): given["shuffle_key"]},
        "cloudwatch": {"*": "*"},
        "iam": {ROLE_ARN: given["schedule_role_arn"]},
    }

    def deployed(ask):
        ((local, real),) = names[ask.action.partition(":")[0]].items()
        return ask._replace(resource=ask.resource.replace(local, real))

    assert given["mail_from"] == MAIL_FROM
    return {role: set(map(deployed, asks)) for role, asks in seen.asks.items()}


@pytest.fixture(scope="module")
def granted(stack):
    roles = {name: function["Role"] for name, function in stack.functions.items()}
    roles["engine"] = stack.one("ECS::TaskDefinition")["TaskRoleArn"]
    assert len(set(roles.values())) == len(roles)
    return {name: set(grants_of(stack.statements(role))) for name, role in roles.items()}


def refused(asks, grants):
    return {ask for ask in asks if not any(grant.allows(ask) for grant in grants)}


def test_every_call_is_allowed_to_the_role_that_makes_it(asked, granted):
    assert asked.keys() == granted.keys()
    found = {(role, *ask[:2]) for role in asked for ask in refused(asked[role], granted[role])}
    assert found == set()


def test_an_operator_may_do_all_that_a_schedule_does(asked, granted):
    """Only the schedule scans the table, to index old names."""
    assert {ask.action for ask in refused(asked["advance"], granted["ops"])} == {"dynamodb:Scan"}


def test_no_role_may_do_what_its_code_does_not(asked, granted):
    def is_excused(role, grant):
        if grant.action.startswith("logs:"):  # Lambda itself writes the function's log.
            return f"{role.replace('_', '')}Logs" in grant.resource
        if grant.resource.endswith("-events" if role == "intake" else "-failed-calls"):
            return grant.action.startswith("sqs:")  # Lambda itself reads the queue and files failed calls.
        return role == "ops" and any(map(grant.allows, asked["advance"]))  # `run-due` is `advance`.

    unused = {(role, g) for role in granted for g in granted[role] if not any(map(g.allows, asked[role]))}
    assert {(role, *grant[:2]) for role, grant in unused if not is_excused(role, grant)} == set()


def test_only_the_engine_can_unseal_a_tables_secret(granted, stack):
    holders = {(role, g.action) for role in granted for g in granted[role] if g.action.startswith("kms:")}
    assert holders == {("step", "kms:Encrypt"), ("engine", "kms:Decrypt")}
    (denial,) = [each for each in stack.one("KMS::Key")["KeyPolicy"]["Statement"] if each["Effect"] == "Deny"]
    assert (denial["Principal"], denial["Action"]) == ({"AWS": "*"}, ["kms:Decrypt", "kms:ReEncryptFrom"])
    engine = stack.one("ECS::TaskDefinition")["TaskRoleArn"]
    assert denial["Condition"] == {"ArnNotEquals": {"aws:PrincipalArn": engine}}


def test_another_action_resource_or_sender_would_be_refused(asked, granted):
    mail = next(ask for ask in asked["advance"] if "identity/" in ask.resource)
    strays = {
        Ask(
            "dynamodb:DeleteTable",
            next(a.resource for a in asked["advance"] if a.action == "dynamodb:GetItem"),
        ),
        Ask("dynamodb:GetItem", arn("dynamodb", "table/another")),
        mail._replace(context=(("ses:FromAddress", "boss@example.com"),)),
    }
    assert refused(strays, granted["advance"]) == strays


def test_the_table_and_its_index_are_those_of_local_runs(stack, system):
    local = system.client("dynamodb").describe_table(TableName=NAME)["Table"]
    table = stack.one("DynamoDB::Table")
    assert table["KeySchema"] == local["KeySchema"]
    assert table["AttributeDefinitions"] == local["AttributeDefinitions"]
    assert table["GlobalSecondaryIndexes"] == [
        {part: index[part] for part in ("IndexName", "KeySchema", "Projection")}
        for index in local["GlobalSecondaryIndexes"]
    ]


def test_the_schedules_are_those_of_local_runs(stack, system):
    def essence(schedule):
        target = schedule["Target"]["Arn"].rpartition(":")[2].removeprefix(f"{stack.name}-")
        return schedule["ScheduleExpression"], schedule["ScheduleExpressionTimezone"], target

    scheduler = system.client("scheduler")
    names = [each["Name"] for each in scheduler.list_schedules(GroupName=NAME)["Schedules"]]
    local = {name: essence(scheduler.get_schedule(GroupName=NAME, Name=name)) for name in names}
    assert {name: essence(each) for name, each in stack.named("Scheduler::Schedule", "Name").items()} == local


def test_the_state_machine_is_that_of_local_runs(stack, runtime):
    machine = stack.one("StepFunctions::StateMachine")
    local = runtime.system.client("stepfunctions").describe_state_machine(
        stateMachineArn=runtime.system.settings.state_machine_arn
    )
    deployed = machine["DefinitionString"].replace("${Step}", function_arn("step"))
    assert json.loads(deployed) == json.loads(local["definition"])
    assert machine["DefinitionSubstitutions"] == {"Step": arn("lambda", f"function:{stack.name}-step")}


def test_scheduler_and_the_state_machine_may_call_their_one_function(stack):
    callers = {"advance": stack.environment["MASTERS_SCHEDULE_ROLE_ARN"]}
    callers["step"] = stack.one("StepFunctions::StateMachine")["RoleArn"]
    for name, role in callers.items():
        only = ("lambda:InvokeFunction", arn("lambda", f"function:{stack.name}-{name}"), ())
        assert list(grants_of(stack.statements(role))) == [only]


def test_the_handlers_and_routes_are_those_of_the_app(stack):
    handlers = {"app.app", *(f"app.{each.name}" for each in app.pure_lambda_functions)}
    assert {function["Handler"] for function in stack.functions.values()} == handlers
    paths = stack.one("ApiGateway::RestApi")["Body"]["paths"]
    assert {path: {method.upper() for method in methods} for path, methods in paths.items()} == {
        path: {*methods, "OPTIONS"} for path, methods in app.routes.items()
    }
    assert not [path for path in paths if path.startswith("/dev")]


def test_every_function_and_the_engine_are_given_exactly_the_settings(stack, system, monkeypatch):
    environment = stack.environment
    assert environment.keys() == {f"MASTERS_{name.upper()}" for name in Settings.model_fields}
    assert all(each["Environment"]["Variables"] == environment for each in stack.functions.values())
    engine = {each["Name"]: each["Value"] for each in stack.container["Environment"]}
    release = {"MASTERS_RELEASE": environment["MASTERS_RELEASE"]}
    assert engine | release == environment | {"AWS_DEFAULT_REGION": stack.region}
    assert "MASTERS_RELEASE" not in engine
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr("chalicelib.core.system._current", None)
    deployed = current().settings
    assert (deployed.rules, deployed.first_monday) == (system.settings.rules, system.settings.first_monday)
    assert len(json.dumps(environment)) < 3000, "Lambda allows 4 KB, and real names are longer than these"


def test_each_name_in_the_settings_is_a_resource_of_the_stack(stack):
    machine = stack.one("StepFunctions::StateMachine")["StateMachineName"]
    resources = {
        "MASTERS_SCHEDULE_GROUP": stack.one("Scheduler::ScheduleGroup")["Name"],
        "MASTERS_EVENT_BUS": stack.one("Events::EventBus")["Name"],
        "MASTERS_ENGINE_CLUSTER": stack.one("ECS::Cluster")["ClusterName"],
        "MASTERS_ENGINE_SERVICE": stack.one("ECS::Service")["ServiceName"],
        "MASTERS_MAIL_CONFIGURATION_SET": stack.one("SES::ConfigurationSet")["Name"],
        "MASTERS_MAIL_FROM": f"masters@{stack.one('SES::EmailIdentity')['EmailIdentity']}",
        "MASTERS_STATE_MACHINE_ARN": arn("states", f"stateMachine:{machine}"),
        "MASTERS_ADVANCE_FUNCTION_ARN": arn(
            "lambda", f"function:{stack.functions['advance']['FunctionName']}"
        ),
    }
    assert {name: stack.environment[name] for name in resources} == resources


def test_the_bill_prices_the_stack_as_it_is(stack):
    alarms, functions = stack.all("CloudWatch::Alarm").values(), stack.all("Lambda::Function").values()
    metrics = {alarm["MetricName"] for alarm in alarms if alarm["Namespace"] == "WhistMasters"}
    by_handler = {function["Handler"]: function for function in functions}
    api, sweep = by_handler["app.app"], by_handler["app.advance"]
    assert (len(alarms), len(metrics)) == (cost.ALARMS, cost.CUSTOM_METRICS)
    assert (api["MemorySize"] / 1024, sweep["MemorySize"] / 1024) == (cost.API_GB, cost.SWEEP_GB)
    assert api["LoggingConfig"]["SystemLogLevel"] == "WARN"


def test_the_alarms_watch_the_metrics_that_the_sweep_writes(stack, runtime, monkeypatch):
    lines = []
    monkeypatch.setattr(log, "info", lambda message, extra=None, **_: lines.append(extra or {}))
    runtime.invoke("advance", {})
    (line,) = [line for line in lines if "_aws" in line]
    (written,) = line["_aws"]["CloudWatchMetrics"]
    dimensions = {
        name: line[name].replace(NAME, stack.environment["MASTERS_TABLE"])
        for name in written["Dimensions"][0]
    }
    alarms = [
        each for each in stack.all("CloudWatch::Alarm").values() if each["Namespace"] == written["Namespace"]
    ]
    assert {alarm["MetricName"] for alarm in alarms} == {metric["Name"] for metric in written["Metrics"]}
    for alarm in alarms:
        assert {each["Name"]: each["Value"] for each in alarm["Dimensions"]} == dimensions


def test_the_package_has_a_model_for_every_service_called(seen, stack):
    packed = {path.name for path in (stack.package / "botocore/data").iterdir() if path.is_dir()}
    assert packed == seen.services


def test_the_stack_gives_every_output_that_the_smoke_test_and_the_manual_read(stack):
    read = re.findall(r"outputs\[[\"'](\w+)[\"']\]", (ROOT / "scripts/smoke.py").read_text())
    assert read
    assert {*read, "Url", "TokenUrl", "HostClientId"} <= stack.raw["Outputs"].keys()


def test_the_smoke_tests_execution_ends_well_and_changes_nothing(runtime):
    states = runtime.system.client("stepfunctions")
    run = states.start_execution(
        stateMachineArn=runtime.system.settings.state_machine_arn,
        input=json.dumps({"season": 0, "attempt": 0}),
    )
    runtime.run_until(runtime.clock.now(), sweep=False)
    assert states.describe_execution(executionArn=run["executionArn"])["status"] == "SUCCEEDED"
    assert load_weekend(runtime.system, 0) is None
