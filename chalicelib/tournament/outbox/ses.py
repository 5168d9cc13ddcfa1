"""Hands one message to SES, and reports the outcome."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from chalicelib.core.addresses import ascii_address
from chalicelib.core.system import CLIENT_CONFIG, System
from chalicelib.tournament.outbox.mail import TAG, State

THROTTLED_TRIES = 3
CONTROL_ADDRESS = "success@simulator.amazonses.com"
"""SES's mailbox simulator, which takes any mail and counts against no quota."""
FINAL_REFUSALS = {"MessageRejected", "BadRequestException"}

# By default boto3 repeats a call that timed out, which could send the mail twice.
_ONE_TRY = CLIENT_CONFIG.merge(Config(retries={"mode": "standard", "total_max_attempts": 1}))


class CalendarFile(NamedTuple):
    name: str
    method: Literal["PUBLISH", "CANCEL"]
    text: str


class Message(NamedTuple):
    to: str | None
    subject: str
    text: str
    html: str
    calendars: Sequence[CalendarFile] = ()


class Outcome(NamedTuple):
    state: State
    problem: str | None = None
    in_doubt: bool = False
    """SES may have taken the message, although we got no answer that says so."""


def send(system: System, message: Message, mail_id: str) -> Outcome:
    if not message.to:
        return Outcome("failed", "NoAddress")
    if (address := ascii_address(message.to)) is None:
        return Outcome("failed", "BadAddress")
    return _hand_over(system, message, address, mail_id)


def takes_mail(system: System) -> bool:
    """Send a test message, to learn whether a refusal was caused by our account or by one address."""
    return (
        send(system, Message(CONTROL_ADDRESS, "Control", "Does SES take mail?", ""), "control").state
        == "sent"
    )


def _hand_over(system: System, message: Message, address: str, tag: str) -> Outcome:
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
        system.sleep(1)  # SES's sandbox takes only one mail a second.
    return outcome


def _call_ses(system: System, request: dict[str, object]) -> Outcome:
    try:
        system.client("sesv2", _ONE_TRY).send_email(**request)
    except ClientError as error:
        code, status = error.response["Error"]["Code"], error.response["ResponseMetadata"]["HTTPStatusCode"]
        return Outcome("failed" if code in FINAL_REFUSALS else "owed", code, in_doubt=status >= 500)
    except BotoCoreError as error:
        return Outcome("owed", type(error).__name__, in_doubt=True)
    return Outcome("sent")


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
    for name, method, text in message.calendars:
        # Attaching it as bytes keeps the CRLF line ends that the calendar format demands.
        parameters = {"charset": "utf-8", "method": method}
        mime.add_attachment(text.encode(), "text", "calendar", filename=name, params=parameters)
    return mime.as_bytes()
