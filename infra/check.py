"""What an account lacks for a stage, found in seconds and not half an hour into a deploy. It only reads."""

import subprocess
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from typing import NamedTuple

import dns.exception
import dns.resolver
import jwt
from botocore.exceptions import BotoCoreError, ClientError

from chalicelib.tournament.workflow.engine_scaling import MOST_TASKS, TASKS
from infra.account import Account, unless
from infra.stage import Stage

KEPT_UNRESERVED = 100
"""Of an account's concurrency, Lambda lets no function reserve this much."""
FARGATE_VCPUS, VPCS = ("fargate", "L-3032A538"), ("vpc", "L-F678F1CE")


class Finding(NamedTuple):
    text: str
    stops: bool = False
    """The deploy would fail. Otherwise it would work, and something after it would not."""

    def __str__(self) -> str:
        return f"{'STOP' if self.stops else 'note'}  {self.text}"


Findings = Iterator[Finding]


def findings_in(account: Account) -> list[Finding]:
    found = list(doubts_about(account.stage))
    for what, check in CHECKS.items():
        try:
            found.extend(check(account))
        except (BotoCoreError, ClientError, dns.exception.DNSException, OSError) as error:
            found.append(Finding(f"Could not check {what}: {error}"))
    return sorted(found, key=lambda finding: not finding.stops)


def doubts_about(stage: Stage) -> Findings:
    """What the file alone shows. None refuses the file, since one that was deployed must stay good."""
    if issuer := stage.issuer:
        if issuer.web_client_id is None:
            yield Finding(
                "issuer.web_client_id: without one the web client has no sign-in, so players can confirm "
                'and play only in the game. If that is meant, set web_client_id = "".'
            )
        if stage.player_claim == "username" and not issuer.url.startswith("https://cognito-idp."):
            yield Finding(
                'player_claim: "username" is the example\'s, for Cognito. Unless your issuer puts the '
                'player id there too, name the claim that it uses, usually "sub".'
            )
        return
    if reserved := [word for word in ("aws", "amazon", "cognito") if word in stage.name]:
        yield Finding(f"Rename the stage: Cognito refuses an address with `{reserved[0]}` in it.", stops=True)
    if stage.player_claim != "username":
        yield Finding(
            f"player_claim: in the stack's Cognito pool `{stage.player_claim}` is never an id that you "
            "chose, so players who sign in may match no results. Unless your game already sends that "
            'claim as the player\'s id, set player_claim = "username".'
        )


def _docker(account: Account) -> Findings:
    if subprocess.run(["docker", "info"], capture_output=True).returncode:
        yield Finding("Docker is not running, or not for this user: see `docker info`.", stops=True)


def _zone(account: Account) -> Findings:
    stage = account.stage
    zone = unless("NoSuchHostedZone", account.client("route53").get_hosted_zone, Id=stage.zone_id)
    if not zone:
        yield Finding(f"zone_id: account {account.id} has no Route 53 zone {stage.zone_id}.", stops=True)
    elif (name := zone["HostedZone"]["Name"].rstrip(".")) != stage.zone_name:
        yield Finding(f"zone_id: {stage.zone_id} is the zone {name}, not {stage.zone_name}.", stops=True)
    elif zone["HostedZone"]["Config"]["PrivateZone"]:
        yield Finding(f"zone_id: {stage.zone_id} is private, and must be public.", stops=True)
    elif _domain_is_new(account):
        yield from _taken_names(account)
        servers = zone["DelegationSet"]["NameServers"]
        if not _name_servers(name) & set(servers):
            yield Finding(
                f"DNS does not lead to the zone {name}, so its certificates would wait for hours. "
                f"At its registrar or parent zone, set the name servers {', '.join(servers)}.",
                stops=True,
            )


def _name_servers(zone: str) -> set[str]:
    try:
        return {str(server).rstrip(".").lower() for server in dns.resolver.resolve(zone, "NS")}
    except (dns.resolver.NXDOMAIN, dns.resolver.NoAnswer):
        return set()


def _taken_names(account: Account) -> Findings:
    stage, records_from = account.stage, account.client("route53").list_resource_record_sets
    for name in (stage.domain, stage.engine_domain):
        in_the_way = {"A", "AAAA", "CNAME"} | (set() if name == stage.zone_name else {"NS"})
        records = records_from(HostedZoneId=stage.zone_id, StartRecordName=name)["ResourceRecordSets"]
        if kinds := sorted(in_the_way & {each["Type"] for each in records if each["Name"] == f"{name}."}):
            remedy = "Remove that, or choose another domain."
            yield Finding(f"domain: {name} is in use ({', '.join(kinds)}). {remedy}", stops=True)


def _concurrency(account: Account) -> Findings:
    stage, client = account.stage, account.client("lambda")
    limits = client.get_account_settings()["AccountLimit"]
    ours = unless(
        "ResourceNotFoundException", client.get_function_concurrency, FunctionName=f"{stage.prefix}-api"
    )
    reserved = (ours or {}).get("ReservedConcurrentExecutions", 0)
    room = reserved + max(0, limits["UnreservedConcurrentExecutions"] - KEPT_UNRESERVED)
    quota = f"Lambda's quota of {limits['ConcurrentExecutions']} concurrent executions"
    if stage.api_concurrency > room:
        yield Finding(
            f"api_concurrency: {quota} has room to reserve {room}, not {stage.api_concurrency}. "
            f"Set api_concurrency = {room}, lower another stage's, or have the quota raised.",
            stops=True,
        )
    elif limits["ConcurrentExecutions"] < KEPT_UNRESERVED:
        yield Finding(f"With {quota}, a small crowd can starve the weekend. Have it raised to 1000.")


def _fargate(account: Account) -> Findings:
    if (vcpus := _quota(account, *FARGATE_VCPUS)) < MOST_TASKS:
        yield Finding(
            f"Fargate's quota of on-demand vCPUs is {vcpus}. The finals need {TASKS}, the largest audience "
            f"{MOST_TASKS}, and a deploy during them twice as many.",
            stops=vcpus < TASKS,
        )


def _network(account: Account) -> Findings:
    if not account.outputs:
        used = len(account.client("ec2").describe_vpcs()["Vpcs"])
        if used >= _quota(account, *VPCS):
            yield Finding(f"The engine needs a VPC, and the region's quota of {used} is used up.", stops=True)


def _mail(account: Account) -> Findings:
    stage, ses = account.stage, account.client("sesv2")
    state = ses.get_account()
    if not state["ProductionAccessEnabled"]:
        yield Finding(
            f"SES in {stage.region} is in its sandbox, so invitations will fail. "
            "Request production access in the SES console, days ahead."
        )
    if not state["SendingEnabled"]:
        yield Finding(f"SES has paused this account's mail in {stage.region}. Its console says why.")
    if _domain_is_new(account) and _identity(account, stage.domain):
        yield Finding(
            f"domain: {stage.domain} is an SES identity already, and the stack makes its own. "
            "Delete it, or choose a subdomain.",
            stops=True,
        )
    if not stage.sends_from_domain:
        labels = stage.mail_from.partition("@")[2].split(".")
        covering = [stage.mail_from, *(".".join(labels[start:]) for start in range(len(labels) - 1))]
        if not any(_identity(account, name).get("VerifiedForSendingStatus") for name in covering):
            yield Finding(f"mail_from: SES in {stage.region} has not verified {stage.mail_from}.")


def _identity(account: Account, name: str) -> dict[str, object]:
    return unless("NotFoundException", account.client("sesv2").get_email_identity, EmailIdentity=name) or {}


def _issuer(account: Account) -> Findings:
    if not (issuer := account.stage.issuer):
        return
    try:
        jwt.PyJWKClient(issuer.jwks_url, headers={"User-Agent": "whist-masters"}, timeout=5).get_jwk_set()
    except (jwt.PyJWTError, ValueError) as error:
        yield Finding(f"issuer.jwks_url: gives no keys, so no token would be accepted: {error}")


def _game_bus(account: Account) -> Findings:
    if not (bus := account.stage.forward_notices_to):
        return
    region, owner = bus.split(":")[3:5]
    if owner == account.id:  # Another account's bus cannot be seen from here.
        describe = account.client("events", region).describe_event_bus
        if not unless("ResourceNotFoundException", describe, Name=bus.partition("/")[2]):
            yield Finding(f"forward_notices_to: there is no bus {bus}.", stops=True)


def _alarms(account: Account) -> Findings:
    if topic := account.outputs.get("AlarmTopic"):
        listed = account.client("sns").list_subscriptions_by_topic(TopicArn=topic)["Subscriptions"]
        if not any(each["SubscriptionArn"].startswith("arn:") for each in listed):
            yield Finding(f"Alarms reach nobody until {account.stage.alarm_email} confirms SNS's email.")


def _domain_is_new(account: Account) -> bool:
    if fnmatchcase(account.stack.get("StackStatus", ""), "UPDATE_*IN_PROGRESS"):
        return False  # An interrupted deploy goes on in AWS, and the names in use may be its own.
    return account.outputs.get("Url") != account.stage.web_url


def _quota(account: Account, service: str, code: str) -> int:
    reply = account.client("service-quotas").get_service_quota(ServiceCode=service, QuotaCode=code)
    return int(reply["Quota"]["Value"])


CHECKS: dict[str, Callable[[Account], Findings]] = {
    "Docker": _docker,
    "the zone": _zone,
    "Lambda's quota": _concurrency,
    "Fargate's quota": _fargate,
    "the quota of VPCs": _network,
    "SES": _mail,
    "the issuer": _issuer,
    "the game's bus": _game_bus,
    "the alarms' email": _alarms,
}
