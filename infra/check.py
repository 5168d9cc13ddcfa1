"""Finds what an account lacks for a stage, before a deploy fails on it. These checks only read."""

import subprocess
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

import dns.exception
import dns.resolver
from botocore.exceptions import BotoCoreError, ClientError

from chalicelib.core.aws.signing_keys import fetch_jwks, read_jwks
from chalicelib.tournament.workflow.engine_scaling import MOST_TASKS, TASKS
from infra.account import Account, none_if
from infra.stage import Stage

KEPT_UNRESERVED = 100
"""Lambda requires this much of an account's concurrency to stay unreserved."""
FARGATE_VCPUS = ("fargate", "L-3032A538")
VPCS = ("vpc", "L-F678F1CE")
AMAZON_AUTHORITIES = {"amazon.com", "amazontrust.com", "awstrust.com", "amazonaws.com"}


class Finding(NamedTuple):
    text: str
    stops: bool = False
    """True if the deploy would fail. False if it would succeed, but something would go wrong later."""

    def __str__(self) -> str:
        return f"{'STOP' if self.stops else 'note'}  {self.text}"


Findings = Iterator[Finding]


def findings_in_account(account: Account) -> list[Finding]:
    found = list(findings_in_file(account.stage))
    for what, check in CHECKS.items():
        try:
            found.extend(check(account))
        except (BotoCoreError, ClientError, dns.exception.DNSException, OSError) as error:
            found.append(Finding(f"Could not check {what}: {error}"))
    return sorted(found, key=lambda finding: not finding.stops)


def findings_in_file(stage: Stage) -> Findings:
    """Likely mistakes that the stage's file shows without any call to AWS."""
    if stage.restored_table and stage.warm_throughput:
        yield Finding(
            f"warm_throughput: the stack does not manage the restored table {stage.restored_table}, "
            "so set its warm throughput yourself. See Restore in docs/deploying.md."
        )
    if issuer := stage.issuer:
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
    zone = none_if("NoSuchHostedZone", account.client("route53").get_hosted_zone, Id=stage.zone_id)
    if not zone:
        yield Finding(f"zone_id: account {account.id} has no Route 53 zone {stage.zone_id}.", stops=True)
    elif (name := zone["HostedZone"]["Name"].rstrip(".")) != stage.zone_name:
        yield Finding(f"zone_id: {stage.zone_id} is the zone {name}, not {stage.zone_name}.", stops=True)
    elif zone["HostedZone"]["Config"]["PrivateZone"]:
        yield Finding(f"zone_id: {stage.zone_id} is private, and must be public.", stops=True)
    else:
        yield from _dns(account, zone["DelegationSet"]["NameServers"])


def _dns(account: Account, servers: list[str]) -> Findings:
    stage, is_new = account.stage, _domain_is_new(account)
    if is_new:
        yield from _taken_names(account)
    # A deployed stage has its certificates already, but these faults would stop their renewal.
    if not _name_servers(stage.zone_name) & set(servers):
        yield Finding(
            f"DNS does not lead to the zone {stage.zone_name}, so its certificates cannot be issued. "
            f"At its registrar or parent zone, set the name servers {', '.join(servers)}.",
            stops=is_new,
        )
        return
    for name in sorted({_caa_against_amazon(stage.domain), _caa_against_amazon(stage.engine_domain)} - {""}):
        yield Finding(
            f"The CAA records of {name} do not let Amazon issue its certificates. "
            'Add the record 0 issue "amazon.com" there.',
            stops=is_new,
        )


def _name_servers(zone: str) -> set[str]:
    try:
        return {str(server).rstrip(".").lower() for server in _records(zone, "NS")}
    except dns.resolver.NoNameservers:  # The delegation names servers that no longer hold the zone.
        return set()


def _caa_against_amazon(domain: str) -> str:
    """The name whose CAA records exclude Amazon, if any. Only the nearest records count (RFC 8659)."""
    labels = domain.split(".")
    for start in range(len(labels)):
        name = ".".join(labels[start:])
        if records := _records(name, "CAA"):
            issue_values = [each.value.decode().lower() for each in records if each.tag.lower() == b"issue"]
            allowed = {value.partition(";")[0].strip() for value in issue_values}
            return name if allowed and not allowed & AMAZON_AUTHORITIES else ""
    return ""


def _records(name: str, kind: str) -> list[Any]:
    try:
        return list(dns.resolver.resolve(name, kind))
    except (dns.resolver.NXDOMAIN, dns.resolver.NoAnswer):
        return []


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
    ours = none_if(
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
        yield Finding(f"With {quota}, a small crowd can hold up the finals. Have it raised to 1000.")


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
    return none_if("NotFoundException", account.client("sesv2").get_email_identity, EmailIdentity=name) or {}


def _issuer(account: Account) -> Findings:
    for issuer in account.stage.trusted_issuers():
        if issuer.jwks_url:
            try:
                read_jwks(fetch_jwks(issuer.jwks_url))
            except Exception as error:  # The address may answer with anything at all.
                yield Finding(
                    f"jwks_url: {issuer.jwks_url} gives no public keys, so its tokens would fail: {error!r}"
                )


def _game_bus(account: Account) -> Findings:
    if not (bus := account.stage.forward_notices_to):
        return
    region, owner = bus.split(":")[3:5]
    if owner == account.id:  # Another account's bus cannot be seen from here.
        describe = account.client("events", region).describe_event_bus
        if not none_if("ResourceNotFoundException", describe, Name=bus.partition("/")[2]):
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
