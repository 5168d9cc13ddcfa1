"""Sends the mail that is owed, and decides when to try again.

SES cannot tell that a request is a repeat. So a sender first takes a lease on the mail with a conditional
write, and of two senders at once only one sends. If a try gets no answer, the lease stays for a while, and
SES's own event may settle the mail. If none comes, the mail is sent again: two copies are better than none.

If SES refuses a mail but accepts others, that mail has failed. If it refuses all, the mail stays owed.
"""

from collections.abc import Callable, Collection
from datetime import timedelta
from uuid import uuid4

from chalicelib.core.log import log
from chalicelib.core.system import System
from chalicelib.core.unit_of_work import transact
from chalicelib.tournament.outbox import ses
from chalicelib.tournament.outbox.mail import LATE_AFTER, Mail, belongs_in_queue, queued, update
from chalicelib.tournament.outbox.ses import FINAL_REFUSALS, THROTTLED_TRIES, Message, Outcome

LEASE_DURATION = timedelta(minutes=5)
URGENT_LEASE_DURATION = timedelta(minutes=2)
"""This is for a mail about a round that may be only 15 minutes away."""
FAILURES_PER_SWEEP = 3
FEW_PLAYERS = 2

Compose = Callable[[Mail], Message | None]
"""Writes a mail as of its `tried_at`, or returns None if it is no longer relevant."""


def send_owed(system: System, compose: Compose, urgent_kinds: Collection[str] = ()) -> list[Mail]:
    """Try each owed mail once, and return those that this call settled."""
    settled: list[Mail] = []
    # The least tried go first, so that mail which keeps failing never starves the rest.
    mails, failures = sorted(queued(system), key=lambda mail: mail.tries), 0
    few = len({mail.player_id for mail in mails if not mail.done_at}) <= FEW_PLAYERS

    def ses_works() -> bool:
        # In SES's sandbox the test message passes and every player is refused, so it is no proof by itself.
        return (few or any(mail.state == "sent" for mail in settled)) and ses.takes_mail(system)

    for mail in mails:
        if not belongs_in_queue(mail, system.now()):
            transact(system, update, mail, lambda stored: stored)
        elif failures < FAILURES_PER_SWEEP and _is_free(system, mail):
            lease = URGENT_LEASE_DURATION if mail.kind in urgent_kinds else LEASE_DURATION
            tried = _try(system, mail, lease, compose, ses_works)
            failures += bool(tried and tried.state == "owed")
            if tried and (tried.state != "owed" or tried.done_at != mail.done_at):
                settled.append(tried)
    return settled


def is_held_up_by_us(system: System, unsent: list[Mail]) -> bool:
    """Say whether SES has refused any of these mails for a cause other than one or two bad addresses."""
    few = len({mail.player_id for mail in unsent}) <= FEW_PLAYERS
    return any(mail.problem for mail in unsent) and not (few and ses.takes_mail(system))


def _is_free(system: System, mail: Mail) -> bool:
    return mail.state == "owed" and (mail.retry_at is None or mail.retry_at <= system.now())


def _try(
    system: System, mail: Mail, lease: timedelta, compose: Compose, ses_works: Callable[[], bool]
) -> Mail | None:
    sender, now = uuid4().hex, system.now()

    def take(stored: Mail) -> Mail:
        if not _is_free(system, stored):
            return stored
        return stored.replace(sender=sender, tries=stored.tries + 1, tried_at=now, retry_at=now + lease)

    mail = transact(system, update, mail, take)
    if mail.sender != sender:
        return None
    try:
        message = compose(mail)
        outcome = ses.send(system, message, mail.id) if message else Outcome("untrue")
    except Exception as error:
        log.exception("A mail could not be written", mail=mail.id)
        outcome = Outcome("owed", type(error).__name__)
    if outcome.problem:
        log.warning("A mail was not sent", mail=mail.id, problem=outcome.problem)
    keeps_failing = (
        outcome.state == "owed" and mail.tries >= THROTTLED_TRIES and now >= mail.owed_at + LATE_AFTER
    )
    if outcome.problem in FINAL_REFUSALS and not ses_works():
        outcome = outcome._replace(state="owed")
    unsendable_since = mail.unsendable_since or (now if keeps_failing and ses_works() else None)

    def settle(stored: Mail) -> Mail:
        if stored.sender != sender or stored.state != "owed":
            return stored
        retry_at = stored.retry_at if outcome.in_doubt else None
        return stored.replace(
            state=outcome.state, problem=outcome.problem, retry_at=retry_at, unsendable_since=unsendable_since
        )

    return transact(system, update, mail, settle)
