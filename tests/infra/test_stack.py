import json
import re
from fnmatch import fnmatchcase

import pytest
from cfnlint.api import ManualArgs, lint
from statelint.linter import Linter

from chalicelib.api.routes.index import ALL_ROUTES
from chalicelib.core.aws.signing_keys import read_pem
from chalicelib.core.errors import BadInput
from chalicelib.core.settings import Settings
from chalicelib.local.emulators import ACCOUNT
from chalicelib.ops.actions import EXAMPLES
from infra.environment import as_environment
from infra.package import ROOT
from tests.infra.iam import grants_of

CACHING_DISABLED = "4135ea2d-6df8-44a3-9df3-4b5a84be39ad"  # The id of AWS's managed policy.
OPERATIONS = [operation for routes in ALL_ROUTES for operation in routes.operations]


def lint_findings(text, region):
    # W3005 is a DependsOn that says again what a reference says. The CDK writes those itself.
    return lint(text, config=ManualArgs(regions=[region], ignore_checks=["W3005"]))


def test_the_templates_pass_cfn_lint(stack, other_stack):
    certificate = stack.folder / f"{stack.name}-certificate.template.json"
    assert lint_findings(stack.path.read_text(), stack.region) == []
    assert lint_findings(other_stack.path.read_text(), other_stack.region) == []
    assert lint_findings(certificate.read_text(), "us-east-1") == []
    assert lint_findings(certificate.read_text().replace("DomainName", "Domain"), "us-east-1")


def nag_findings(template):
    reports = json.loads((template.folder / "validation-report.json").read_text())["pluginReports"]
    return {
        (finding["ruleName"], construct["constructPath"])
        for report in reports
        for finding in report["violations"]
        for construct in finding["violatingConstructs"]
    }


def test_cdk_nag_finds_nothing_and_each_suppression_has_its_reason(stack):
    assert nag_findings(stack) == set()
    notes = [each.get("Metadata", {}).get("cdk_nag", {}) for each in stack.resources.values()]
    reasons = [rule["reason"] for note in notes for rule in note.get("rules_to_suppress", [])]
    assert reasons
    assert all(len(reason.split()) >= 5 for reason in reasons)


def test_a_finding_of_cdk_nag_fails_the_synthesis(other_stack):
    careless = "masters-other/Careless/Resource"
    assert nag_findings(other_stack) == {("AwsSolutions-SQS3", careless), ("AwsSolutions-SQS4", careless)}
    assert not (other_stack.folder / "passed").exists()


def test_synthesis_looks_nothing_up_and_names_no_account(stack):
    manifest = json.loads((stack.folder / "manifest.json").read_text())
    assert "missing" not in manifest
    assert manifest["artifacts"][stack.name]["environment"] == "aws://unknown-account/eu-central-1"


@pytest.fixture
def machine(stack):
    properties = stack.one("StepFunctions::StateMachine")
    return properties["DefinitionString"].replace("${Step}", properties["DefinitionSubstitutions"]["Step"])


def test_the_state_machine_passes_an_independent_validator(machine):
    assert Linter.validate(json.loads(machine)) == []


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ('"Next": "', '"Next": "Nowhere '),
        ('"TimestampPath": "$.', '"TimestampPath": "'),
        ('"End": true', '"Comment": "no end"'),
        ('"ErrorEquals"', '"ErrorEqual"'),
        ('"ResultPath": "$.round"', '"ResultPath": "$.round[*]"'),
    ],
)
def test_the_validator_rejects_a_broken_machine(machine, right, wrong):
    assert Linter.validate(json.loads(machine.replace(right, wrong, 1)))


def test_data_outlives_mistakes_and_the_stack(stack):
    table = stack.one("DynamoDB::Table")
    assert table["DeletionProtectionEnabled"]
    assert table["PointInTimeRecoverySpecification"]["PointInTimeRecoveryEnabled"]
    for name in ("MASTERS_TABLE", "MASTERS_BUCKET", "MASTERS_SHUFFLE_KEY"):
        resource = stack.resources[stack.environment[name].removesuffix(".Arn")]
        assert resource["DeletionPolicy"].startswith("Retain")
        assert resource["UpdateReplacePolicy"] == "Retain"


def test_only_live_snapshots_expire(stack):
    bucket = stack.all("S3::Bucket")[stack.environment["MASTERS_BUCKET"]]
    rules = bucket["LifecycleConfiguration"]["Rules"]
    assert [(rule["Prefix"], rule["ExpirationInDays"]) for rule in rules if "ExpirationInDays" in rule] == [
        ("live/", 2),
        ("live-rows/", 14),
    ]


def test_a_deploy_leaves_the_number_of_engines_alone_and_replaces_them_one_by_one(stack):
    service = stack.one("ECS::Service")
    assert "DesiredCount" not in service
    assert service["DeploymentConfiguration"]["MinimumHealthyPercent"] == 100


def test_the_engine_is_reached_through_tls_alone_and_needs_no_nat_gateway(stack):
    assert stack.one("ElasticLoadBalancingV2::Listener")["Protocol"] == "HTTPS"
    groups = stack.all("EC2::SecurityGroup").values()
    assert [rule["FromPort"] for group in groups for rule in group.get("SecurityGroupIngress", [])] == [443]
    assert not stack.all("EC2::NatGateway")
    assert (
        stack.one("ECS::Service")["NetworkConfiguration"]["AwsvpcConfiguration"]["AssignPublicIp"]
        == "ENABLED"
    )


def test_the_image_is_built_from_what_its_dockerfile_copies_and_nothing_else(stack):
    assets = json.loads((stack.folder / f"{stack.name}.assets.json").read_text())
    (image,) = assets["dockerImages"].values()
    context = stack.folder / image["source"]["directory"]
    copies = re.findall(r"^COPY (?!--)(.+) \S+$", (context / "Dockerfile").read_text(), re.MULTILINE)
    assert {path.name for path in context.iterdir()} - {".dockerignore"} == {
        "Dockerfile",
        *" ".join(copies).split(),
    }
    assert (context / "chalicelib/engine/__main__.py").exists()


def test_a_failed_message_or_call_ends_in_a_dead_letter_queue(stack):
    queue = stack.named("SQS::Queue", "QueueName")["events"]
    assert queue["RedrivePolicy"]["deadLetterTargetArn"].endswith("-events-dead")
    assert queue["VisibilityTimeout"] >= 6 * stack.functions["intake"]["Timeout"]
    assert stack.one("Lambda::EventSourceMapping")["FunctionResponseTypes"] == ["ReportBatchItemFailures"]
    failures = stack.named("Lambda::EventInvokeConfig", "FunctionName")
    assert failures.keys() == {"advance", "mail_events"}
    for each in failures.values():
        assert each["DestinationConfig"]["OnFailure"]["Destination"].endswith("-failed-calls")


def test_every_log_is_kept_for_a_limited_time(stack):
    logs = stack.all("Logs::LogGroup")
    assert all(log["RetentionInDays"] for log in logs.values())
    assert all(each["LoggingConfig"]["LogGroup"] in logs for each in stack.all("Lambda::Function").values())


def test_each_alarm_reaches_the_operator_and_names_a_heading_of_the_runbook(stack):
    subscription = stack.one("SNS::Subscription")
    assert subscription["Endpoint"] == "operator@example.com"
    allowed = stack.one("SNS::TopicPolicy")["PolicyDocument"]["Statement"]
    assert {"Service": "cloudwatch.amazonaws.com"} in [each["Principal"] for each in allowed]
    headings = re.findall(r"^#+ (.+)$", (ROOT / "docs/runbook.md").read_text(), re.MULTILINE)
    named = set()
    for alarm in stack.all("CloudWatch::Alarm").values():
        assert alarm["AlarmActions"] == [subscription["TopicArn"]]
        named.add(re.search(r'See "(.+)" in the runbook', alarm["AlarmDescription"])[1])
    assert named <= set(headings)
    assert len(named) == 16


def test_a_sweep_that_stops_reporting_raises_an_alarm(stack):
    assert stack.named("CloudWatch::Alarm", "AlarmName")["SweepSilent"]["TreatMissingData"] == "breaching"


def test_the_gateways_own_errors_have_our_shape_and_cors_headers(stack):
    replies = stack.one("ApiGateway::RestApi")["Body"]["x-amazon-apigateway-gateway-responses"]
    assert {"DEFAULT_4XX", "DEFAULT_5XX", "THROTTLED"} <= replies.keys()
    assert replies["MISSING_AUTHENTICATION_TOKEN"]["statusCode"] == "404"
    for reply in replies.values():
        assert json.loads(reply["responseTemplates"]["application/json"])["error"].keys() == {
            "code",
            "message",
        }
        assert reply["responseParameters"]["gatewayresponse.header.Access-Control-Allow-Origin"] == "'*'"


@pytest.mark.parametrize("operation", OPERATIONS, ids=lambda each: f"{each.method} {each.path}")
def test_public_reads_share_one_cached_copy_and_nothing_else_does(stack, operation):
    path = re.sub(r"\{\w+\}", "1", operation.path)
    behaviors = stack.one("CloudFront::Distribution")["DistributionConfig"]["CacheBehaviors"]
    behavior = next(each for each in behaviors if fnmatchcase(path, each["PathPattern"]))
    if path == "/v1/health":
        assert behavior["CachePolicyId"] == CACHING_DISABLED
        return
    cache = stack.all("CloudFront::CachePolicy")[behavior["CachePolicyId"]]["CachePolicyConfig"]
    key = cache["ParametersInCacheKeyAndForwardedToOrigin"]
    assert operation.method in behavior["AllowedMethods"]
    assert behavior["ViewerProtocolPolicy"] == (
        "redirect-to-https" if operation.who == "anyone" else "https-only"
    )
    headers = key["HeadersConfig"].get("Headers", [])
    assert ("Authorization" in headers) == (operation.who != "anyone")
    names_its_language = "language" in operation.models["return"].model_fields
    worded = names_its_language or "announcement" in path or operation.gives_calendar
    if operation.who in ("anyone", "optional"):
        assert ("Accept-Language" in headers) == ("FunctionAssociations" in behavior) == worded
    assert key["QueryStringsConfig"]["QueryStringBehavior"] == "all"
    assert cache["MinTTL"] == cache["DefaultTTL"] == 0


def test_only_the_bare_page_can_be_framed_and_only_by_the_origins_that_the_stage_names(stack, other_stack):
    def framed(template):
        config = template.one("CloudFront::Distribution")["DistributionConfig"]
        policies = template.all("CloudFront::ResponseHeadersPolicy")
        for behavior in (config["DefaultCacheBehavior"], *config["CacheBehaviors"]):
            headers = policies[behavior["ResponseHeadersPolicyId"]]["ResponseHeadersPolicyConfig"]
            policy = headers["SecurityHeadersConfig"]["ContentSecurityPolicy"]["ContentSecurityPolicy"]
            if policy != "frame-ancestors 'none'":
                yield behavior["PathPattern"], policy

    allowed = "frame-ancestors https://www.whist.example https://*.stream.example:8443"
    assert (dict(framed(stack)), dict(framed(other_stack))) == ({}, {"/embed.html": allowed})


def web_config(template):
    upload = next(each for each in template.resources.values() if each["Type"].endswith("BucketDeployment"))
    (file,) = template.folder.glob("asset.*/config.json")
    text = file.read_text()
    for markers in template.resolve(upload["Properties"].get("SourceMarkers", [])):
        for marker, value in markers.items():
            text = text.replace(marker, value)
    return json.loads(text)


def test_by_default_the_web_client_signs_in_to_the_pool_that_the_functions_trust(stack):
    config = web_config(stack)
    assert (config["api_url"], config["sandbox"]) == ("https://masters.example.com", False)
    assert config["oidc"]["issuer"] == stack.environment["MASTERS_ISSUER"]
    clients = stack.all("Cognito::UserPoolClient")
    assert set(json.loads(stack.environment["MASTERS_AUDIENCES"])) == clients.keys()
    (host,) = json.loads(stack.environment["MASTERS_HOST_CLIENTS"])
    assert clients[host]["AllowedOAuthFlows"] == ["client_credentials"]
    web = clients[config["oidc"]["client_id"]]
    assert (web["AllowedOAuthFlows"], web["AllowedOAuthScopes"]) == (["code"], [config["oidc"]["scope"]])


def test_a_stage_with_its_own_issuer_has_no_pool(other_stack):
    assert not other_stack.all("Cognito::UserPool")
    assert other_stack.environment["MASTERS_JWKS_URL"] == "https://id.whist.example/keys"
    assert json.loads(other_stack.environment["MASTERS_AUDIENCES"]) == ["game", "web"]
    assert json.loads(other_stack.environment["MASTERS_HOST_CLIENTS"]) == ["game"]
    assert web_config(other_stack)["oidc"] is None


def test_a_second_issuer_with_two_rsa_keys_reaches_the_functions(other_stack, monkeypatch):
    for name, value in other_stack.environment.items():
        monkeypatch.setenv(name, value)
    players, servers = Settings().trusted_issuers
    assert (players.url, players.player_claim) == ("https://id.whist.example", "uid")
    assert (servers.host_clients, servers.player_claim) == (("ledger",), None)
    assert [read_pem(pem).public_key.key_size for pem in servers.public_keys] == [2048, 2048]


def test_settings_that_lambda_would_refuse_are_refused_first():
    with pytest.raises(BadInput, match=r"Lambda allows 4,096\. The largest is MASTERS_PUBLIC_KEYS"):
        as_environment({"table": "${Token[TOKEN.1]}", "public_keys": ["k" * 1000] * 4})


def test_the_sweep_starts_only_once_the_address_that_it_probes_is_there(stack):
    for name in stack.all("Scheduler::Schedule"):
        awaited = {stack.resources[other]["Type"] for other in stack.resources[name]["DependsOn"]}
        kinds = ("CloudFront::Distribution", "Route53::RecordSet", "ApiGateway::Stage", "Lambda::Permission")
        assert {f"AWS::{kind}" for kind in kinds} <= awaited


def test_a_stages_settings_reach_its_functions_and_schedules(other_stack):
    assert json.loads(other_stack.environment["MASTERS_RULES"])["invitation_hour"] == 9
    assert other_stack.environment["MASTERS_FIRST_MONDAY"] == "2027-01-04"
    invitations = other_stack.named("Scheduler::Schedule", "Name")["invitations"]
    assert invitations["ScheduleExpression"] == "cron(0 9 ? * MON *)"
    assert "ReservedConcurrentExecutions" not in other_stack.functions["api"]


def test_a_restored_table_takes_the_place_of_the_stacks_own(other_stack):
    assert not other_stack.all("DynamoDB::Table")
    assert other_stack.environment["MASTERS_TABLE"] == "restored-on-saturday"
    statements = other_stack.statements(other_stack.functions["step"]["Role"])
    assert "table/restored-on-saturday" in json.dumps(statements)


def test_the_dashboard_has_the_operators_widgets_and_a_looker_can_reach_no_write(stack):
    def arn(name):
        return f"arn:aws:lambda:{stack.region}:{ACCOUNT}:function:{stack.name}-{name}"

    widgets = json.loads(stack.one("CloudWatch::Dashboard")["DashboardBody"])["widgets"]
    custom = [each["properties"] for each in widgets if each["type"] == "custom"]
    assert [(each["params"]["widget"], each["endpoint"], each["updateOn"]["refresh"]) for each in custom] == [
        ("season", arn("look"), True),
        ("look-up", arn("look"), False),
        ("change", arn("ops"), False),
    ]
    assert stack.environment["MASTERS_ADVANCE_FUNCTION_ARN"] == arn("advance"), "the buttons' ARNs follow it"
    policies = stack.named("IAM::ManagedPolicy", "ManagedPolicyName")
    look, operate = (
        list(grants_of(policies[name]["PolicyDocument"]["Statement"])) for name in ("look", "operate")
    )
    assert [(grant.action, grant.resource) for grant in look] == [("lambda:InvokeFunction", arn("look"))]
    may_call = {grant.resource for grant in operate if grant.action == "lambda:InvokeFunction"}
    assert may_call == {arn("look"), arn("ops")}
    granted = {grant.action for grant in grants_of(stack.statements(stack.functions["look"]["Role"]))}
    assert all(re.match(r"logs:|\w+:(Get|BatchGet|Query|List|Describe)", action) for action in granted)


def test_the_console_offers_every_operator_action_as_a_test_event(stack):
    schema = stack.one("EventSchemas::Schema")
    assert schema["SchemaName"] == f"_{stack.functions['ops']['FunctionName']}-schema"
    operate = stack.named("IAM::ManagedPolicy", "ManagedPolicyName")["operate"]["PolicyDocument"]["Statement"]
    (readable,) = [grant.resource for grant in grants_of(operate) if grant.action == "schemas:DescribeSchema"]
    assert readable.endswith(f":schema/{schema['RegistryName']}/{schema['SchemaName']}")
    examples = json.loads(schema["Content"])["components"]["examples"]
    assert {name: example["value"] for name, example in examples.items()} == EXAMPLES
    assert all(re.fullmatch(r"[\w.-]{1,25}", name) for name in examples), "the console's rule for names"
