"""Stores which mail is owed, and what became of it. A mail's text is not stored, but written at sending.

Owing a mail puts it in a queue. From its first try it also has a permanent record, and only that record says
what state the mail is in. So a mail that is owed twice is still sent only once.
"""

from collections.abc import Callable, Iterable
from datetime import datetime, timedelta
from typing import Literal

from chalicelib.core.aws.store import Delete, Key, Put, Write, document, parse
from chalicelib.core.errors import NotFound
from chalicelib.core.system import System
from chalicelib.core.unit_of_work import UnitOfWork
from chalicelib.core.values import Document
from chalicelib.tournament.outbox.ids import id_of

QUEUE = "OUTBOX#MAIL"
TAG = "mail_id"
TRIED = "MAIL#"
"""The prefix of the items, in a player's partition, that list the player's mail records."""
EARLIER_KEPT = 10
LATE_AFTER = timedelta(minutes=15)
FAILURE_SHOWN_FOR = timedelta(days=3)

State = Literal["owed", "sent", "untrue", "failed", "bounced"]


class Earlier(Document):
    """The outcome of an earlier sending of a mail that an operator has sent again."""

    state: State
    tried_at: datetime | None
    delivered_at: datetime | None
    problem: str | None
    bounce: str | None


class Mail(Document):
    kind: str
    season: int
    player_id: str
    occasion: str = ""
    """It tells apart two mails of one kind to one player, such as those about two postponements."""
    owed_at: datetime
    state: State = "owed"
    problem: str | None = None
    """An error code of ours or of SES. We never store SES's message, because it quotes the address."""
    tries: int = 0
    tried_at: datetime | None = None
    retry_at: datetime | None = None
    sender: str | None = None
    """A random id of the try that holds the lease until `retry_at`."""
    unsendable_since: datetime | None = None
    """Set when SES keeps refusing this mail but takes others. We still try it, but no deadline waits."""
    delivered_at: datetime | None = None
    """When we heard that the player's mail server had taken it."""
    bounce: str | None = None
    """SES's type and subtype, such as `Permanent OnAccountSuppressionList`."""
    earlier: tuple[Earlier, ...] = ()

    @property
    def id(self) -> str:
        return mail_id(self.kind, self.season, self.player_id, self.occasion)

    @property
    def done_at(self) -> datetime | None:
        """When we had done all that we could for this mail, or None if it is still unsent by our fault."""
        return self.unsendable_since or (None if self.state == "owed" else self.tried_at)

    @property
    def undelivered(self) -> bool:
        return self.state in ("failed", "bounced")


def mail_id(kind: str, season: int, player_id: str, occasion: str = "") -> str:
    return id_of(kind, season, player_id, occasion)


def owe_mail(kind: str, season: int, player_id: str, now: datetime, occasion: str = "") -> Write:
    """Return the write that puts the mail in the queue. It has no condition, so it never fails a commit."""
    return _enqueue(Mail(kind=kind, season=season, player_id=player_id, occasion=occasion, owed_at=now))


def records_of(system: System, ids: Iterable[str]) -> dict[str, Mail]:
    """Return the records of these mails by id. A mail that has never been tried has no record."""
    mails = (parse(Mail, item) for item in system.store.get_many(map(_record_key, ids)).values())
    return {mail.id: mail for mail in mails}


def mail_keys(system: System, player_id: str, season: int) -> list[Key]:
    """Return the keys of all that is stored about a player's mail in a season."""
    tried = (key.sk.removeprefix(TRIED) for key in system.store.keys(f"PLAYER#{player_id}", TRIED))
    mails = (*queued(system), *records_of(system, tried).values())
    ids = {mail.id for mail in mails if (mail.player_id, mail.season) == (player_id, season)}
    return [
        key for id_ in ids for key in (Key(QUEUE, id_), _record_key(id_), _player_index_key(player_id, id_))
    ]


def queued(system: System, *, cached: bool = False) -> list[Mail]:
    """Return the mail that is still to be sent or has recently failed, oldest first."""
    mails = [parse(Mail, item) for item in system.store.partition(QUEUE, cached=cached)]
    records = records_of(system, (mail.id for mail in mails))
    return sorted((records.get(mail.id, mail) for mail in mails), key=lambda mail: mail.owed_at)


def troubled(system: System) -> list[Mail]:
    """Return the mail that an operator should see, because it failed, bounced or is long overdue."""
    late = system.now() - LATE_AFTER
    return [
        m for m in queued(system, cached=True) if m.undelivered or (m.state == "owed" and m.owed_at <= late)
    ]


def update(work: UnitOfWork, mail: Mail, change: Callable[[Mail], Mail]) -> Mail:
    """Change a mail's record, and add the mail to the queue or remove it to match."""
    key = _record_key(mail.id)
    stored = work.load(key, Mail)
    before = stored or mail
    after = change(before)
    work.save(key, after)
    if stored is None:
        work.add(Put(_player_index_key(mail.player_id, mail.id), {}))
    if not belongs_in_queue(after, work.now):
        work.add(Delete(Key(QUEUE, mail.id)))
        work.require_unchanged(key)
    elif after.state != before.state:
        work.add(_enqueue(after))
    return after


def mail_in(writes: Iterable[Write]) -> list[Mail]:
    """Return the mail that these writes would put in the queue."""
    return [parse(Mail, write.item) for write in writes if isinstance(write, Put) and write.key.pk == QUEUE]


def belongs_in_queue(mail: Mail, now: datetime) -> bool:
    recent = now < (mail.tried_at or mail.owed_at) + FAILURE_SHOWN_FOR
    return mail.state == "owed" or (mail.undelivered and recent)


def load_mail(system: System, mail_id: str) -> Mail:
    mail = system.store.load(_record_key(mail_id), Mail) or system.store.load(Key(QUEUE, mail_id), Mail)
    if mail is None:
        raise NotFound("no_such_mail", "There is no mail with that id.")
    return mail


def resend(work: UnitOfWork, mail_id: str, *, obsolete: bool = False) -> Mail:
    """Owe a mail again. It is written again and goes to today's address, but only if it is still relevant.

    If the caller knows that it is `obsolete`, it is dropped at once.
    """
    state = "untrue" if obsolete else "owed"

    def reset(mail: Mail) -> Mail:
        if mail.state in ("owed", state):
            return mail
        before = Earlier(**{field: getattr(mail, field) for field in Earlier.model_fields})
        blank = dict.fromkeys(("problem", "retry_at", "unsendable_since", "delivered_at", "bounce"))
        earlier = (*mail.earlier, before)[-EARLIER_KEPT:]
        return mail.replace(state=state, owed_at=work.now, tries=0, earlier=earlier, **blank)

    mail = load_mail(work.system, mail_id)
    return mail if reset(mail) == mail else update(work, mail, reset)


def _enqueue(mail: Mail) -> Put:
    return Put(Key(QUEUE, mail.id), document(mail))


def _record_key(mail_id: str) -> Key:
    return Key(f"MAIL#{mail_id}", "RECORD")


def _player_index_key(player_id: str, mail_id: str) -> Key:
    return Key(f"PLAYER#{player_id}", TRIED + mail_id)
