"""Takes in what SES reports about a mail after we have handed it over."""

from collections.abc import Mapping
from typing import Any

from chalicelib.core.log import log
from chalicelib.core.system import System
from chalicelib.core.unit_of_work import transact
from chalicelib.tournament.outbox.mail import TAG, Mail, State, records_of, update

_SES_OUTCOMES: dict[str, State] = {
    "Send": "sent",
    "Delivery": "sent",
    "Bounce": "bounced",
    "Complaint": "bounced",
    "Reject": "failed",
}


def from_ses_event(system: System, event: Mapping[str, Any]) -> None:
    """Record a delivery or a bounce, or that SES did get a mail although its answer to us was lost."""
    detail = event.get("detail", {})
    outcome = _SES_OUTCOMES.get(detail.get("eventType"))
    tags = detail.get("mail", {}).get("tags", {})
    if outcome is None or _is_automatic_reply(detail.get("bounce", {})):
        return

    def note(mail: Mail) -> Mail:
        if not mail.tries:
            return mail
        if detail["eventType"] == "Delivery":
            mail = mail.replace(delivered_at=mail.delivered_at or system.now())
        if outcome == "sent":
            return mail.replace(state="sent", problem=None) if mail.state == "owed" else mail
        kinds = (detail.get("bounce", {}).get(part) for part in ("bounceType", "bounceSubType"))
        return mail.replace(
            state=outcome, problem=detail["eventType"], bounce=" ".join(filter(None, kinds)) or None
        )

    for mail in records_of(system, tags.get(TAG, ())).values():
        log.info("SES reported on a mail", mail=mail.id, outcome=outcome)
        transact(system, update, mail, note)


def _is_automatic_reply(bounce: Mapping[str, Any]) -> bool:
    """SES reports an out-of-office reply as a bounce. Unlike a real bounce, it has no diagnostic code."""
    diagnosed = any("diagnosticCode" in recipient for recipient in bounce.get("bouncedRecipients", ()))
    return (bounce.get("bounceType"), bounce.get("bounceSubType")) == (
        "Transient",
        "General",
    ) and not diagnosed
