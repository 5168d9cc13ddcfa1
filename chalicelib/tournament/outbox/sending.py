"""Hands owed mail to SES.

SES has no idempotency token, so a try first takes a lease on the mail with a conditional write: of two
senders at once, one sends. A try whose outcome is unknown keeps it for a while, in which SES's own event
can settle it. Failing that it goes again, since two copies are better than none.

A refusal is ours, and the mail stays owed, unless SES is shown to take other mail.
"""

import re
from collections.abc import Callable
from datetime import timedelta
from typing import NamedTuple
from uuid import uuid4

from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from chalicelib.core.system import CLIENT_CONFIG, System, log
from chalicelib.tournament.outbox.mail import LATE_AFTER, TAG, Mail, State, belongs_in_queue, queued, update

LEASE_DURATION = timedelta(minutes=5)
"""The length of a sender's lease on a mail."""
START_MAIL_LEASE_DURATION = timedelta(minutes=2)
"""On the mail that tells when to play, which may be only 15 minutes off."""
SETBACKS_PER_RUN = 3
THROTTLED_TRIES = 3
FEW_PLAYERS = 2
CONTROL_ADDRESS = "success@simulator.amazonses.com"
"""SES's mailbox simulator, which takes any mail and counts against no quota."""
FINAL_REFUSALS = {"MessageRejected", "BadRequestException"}

# boto3 would repeat a call that timed out, and with it the mail.
_ONE_TRY = CLIENT_CONFIG.merge(Config(retries={"mode": "standard", "total_max_attempts": 1}))
_ATOM = r"[A-Za-z0-9!#$%&'*+/=?^_`{|}~-]+"
_ADDRESS = re.compile(rf"{_ATOM}(\.{_ATOM})*@[A-Za-z0-9-]+(\.[A-Za-z0-9-]+)+")


class Message(NamedTuple):
    to: str | None
    subject: str
    text: str
    html: str
    calendar: str | None = None


class _Outcome(NamedTuple):
    state: State
    problem: str | None = None
    in_doubt: bool = False


Compose = Callable[[Mail], Message | None]
"""Writes a mail as of its `tried_at`, or gives None if it is no longer true."""


def send_owed(system: System, compose: Compose) -> list[Mail]:
    """Try each owed mail once, and return those that this call settled."""
    settled: list[Mail] = []
    # The least tried go first, so that mail which keeps failing never starves the rest.
    mails, setbacks = sorted(queued(system), key=lambda mail: mail.tries), 0
    few = len({mail.player_id for mail in mails if not mail.done_at}) <= FEW_PLAYERS

    def ses_works() -> bool:
        # SES's sandbox takes the control and refuses every player, so many refusals alone prove nothing.
        return (few or any(mail.state == "sent" for mail in settled)) and _control_passes(system)

    for mail in mails:
        if not belongs_in_queue(mail, system.now()):
            update(system, mail, lambda stored: stored)
        elif setbacks < SETBACKS_PER_RUN and _is_free(system, mail):
            tried = _try(system, mail, compose, ses_works)
            setbacks += bool(tried and tried.state == "owed")
            if tried and (tried.state != "owed" or tried.done_at != mail.done_at):
                settled.append(tried)
    return settled


def is_held_up_by_us(system: System, unsent: list[Mail]) -> bool:
    """Whether SES has refused any of these, and a player or two cannot be the cause."""
    few = len({mail.player_id for mail in unsent}) <= FEW_PLAYERS
    return any(mail.problem for mail in unsent) and not (few and _control_passes(system))


def _is_free(system: System, mail: Mail) -> bool:
    return mail.state == "owed" and (mail.retry_at is None or mail.retry_at <= system.now())


def _try(system: System, mail: Mail, compose: Compose, ses_works: Callable[[], bool]) -> Mail | None:
    sender, now = uuid4().hex, system.now()
    lease = START_MAIL_LEASE_DURATION if mail.kind == "start" else LEASE_DURATION

    def take(stored: Mail) -> Mail:
        if not _is_free(system, stored):
            return stored
        return stored.replace(sender=sender, tries=stored.tries + 1, tried_at=now, retry_at=now + lease)

    mail = update(system, mail, take)
    if mail.sender != sender:
        return None
    try:
        outcome = _send(system, mail, compose(mail))
    except Exception as error:
        log.exception("A mail could not be written", mail=mail.id)
        outcome = _Outcome("owed", type(error).__name__)
    if outcome.problem:
        log.warning("A mail was not sent", mail=mail.id, problem=outcome.problem)
    stubborn = outcome.state == "owed" and mail.tries >= THROTTLED_TRIES and now >= mail.owed_at + LATE_AFTER
    if outcome.problem in FINAL_REFUSALS and not ses_works():
        outcome = outcome._replace(state="owed")
    unsendable_since = mail.unsendable_since or (now if stubborn and ses_works() else None)

    def settle(stored: Mail) -> Mail:
        if stored.sender != sender or stored.state != "owed":
            return stored
        retry_at = stored.retry_at if outcome.in_doubt else None
        return stored.replace(
            state=outcome.state, problem=outcome.problem, retry_at=retry_at, unsendable_since=unsendable_since
        )

    return update(system, mail, settle)


def _send(system: System, mail: Mail, message: Message | None) -> _Outcome:
    if message is None:
        return _Outcome("untrue")
    if not message.to:
        return _Outcome("failed", "NoAddress")
    if (address := _as_ses_takes_it(message.to)) is None:
        return _Outcome("failed", "BadAddress")
    return _hand_over(system, message, address, mail.id)


def _control_passes(system: System) -> bool:
    control = Message(CONTROL_ADDRESS, "Control", "Does SES take mail?", "")
    return _hand_over(system, control, CONTROL_ADDRESS, "control").state == "sent"


def _hand_over(system: System, message: Message, address: str, tag: str) -> _Outcome:
    from email.utils import formataddr

    settings = system.settings
    sender = formataddr((settings.mail_from_name, settings.mail_from))
    request: dict[str, object] = {
        "FromEmailAddress": sender,
        "Destination": {"ToAddresses": [address]},
        "Content": {"Raw": {"Data": _mime(message, sender, address, settings.mail_reply_to)}},
        "ConfigurationSetName": settings.mail_configuration_set,
        "EmailTags": [{"Name": TAG, "Value": tag}],
    }
    for _ in range(THROTTLED_TRIES):
        outcome = _call_ses(system, request)
        if outcome.problem != "TooManyRequestsException":
            break
        system.sleep(1)  # The sandbox takes one mail a second.
    return outcome


def _call_ses(system: System, request: dict[str, object]) -> _Outcome:
    try:
        system.client("sesv2", _ONE_TRY).send_email(**request)
    except ClientError as error:
        code, status = error.response["Error"]["Code"], error.response["ResponseMetadata"]["HTTPStatusCode"]
        return _Outcome("failed" if code in FINAL_REFUSALS else "owed", code, in_doubt=status >= 500)
    except BotoCoreError as error:
        return _Outcome("owed", type(error).__name__, in_doubt=True)
    return _Outcome("sent")


def _as_ses_takes_it(address: str) -> str | None:
    """One plain address: ASCII before the @, Punycode after it."""
    local, _, domain = address.strip().rpartition("@")
    try:
        address = f"{local}@{domain.encode('idna').decode()}"
    except UnicodeError:
        return None
    # `=?` would be decoded as an encoded word when the header is set.
    return address if len(address) <= 254 and _ADDRESS.fullmatch(address) and "=?" not in address else None


def _mime(message: Message, sender: str, address: str, reply_to: str) -> bytes:
    from email.message import EmailMessage
    from email.policy import SMTP

    mime = EmailMessage(SMTP.clone(cte_type="7bit"))
    mime["From"], mime["To"], mime["Subject"] = sender, address, message.subject
    if reply_to:
        mime["Reply-To"] = reply_to
    mime["Auto-Submitted"] = "auto-generated"
    mime.set_content(message.text)
    mime.add_alternative(message.html, subtype="html")
    if message.calendar:
        # As bytes, which keeps the CRLF line ends that the format demands.
        parameters = {
            "charset": "utf-8",
            "method": "CANCEL" if "\r\nMETHOD:CANCEL" in message.calendar else "PUBLISH",
        }
        mime.add_attachment(
            message.calendar.encode(), "text", "calendar", filename="masters.ics", params=parameters
        )
    return mime.as_bytes()
