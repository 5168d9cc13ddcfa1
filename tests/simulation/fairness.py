"""Our outage cost no player anything. Judged by the weather and the mail, never by our record of uptime."""

import re
from base64 import b64decode
from datetime import UTC, datetime
from email import message_from_bytes

from chalicelib.tables.store import follow
from chalicelib.tournament.outbox.mail import mail_id
from chalicelib.tournament.roster.store import load_roster
from tests.simulation.weather import DAY, HOUR, MINUTE

ON_TIME = 6 * MINUTE
"""A round may start up to five minutes late, and its tables open just after."""
LEAST_NOTICE = 9 * MINUTE
"""Of the 15 minutes, a fault too short to be an outage can take five, and the next sweep one."""
NOTICED_WITHIN = 3 * MINUTE


def whole_time_to_answer(world, season, record):
    roster, first_mail = load_roster(world.system, season), {}
    for mail in sorted([*world.faults.mails, *world.faults.refused], key=lambda mail: mail.at):
        first_mail.setdefault(mail.id, mail.at)  # A bad address holds nobody up.
    for claim in (claim for claim in roster.claims if claim.state == "expired"):
        kind, player = "invitation" if claim.invitee else "offer", claim.player_id
        # A postponement asks anew whoever has yet to answer.
        saturdays = (world.calendar.saturday(season) + weeks * 7 * DAY for weeks in range(4))
        calls = (first_mail.get(mail_id(kind, season, player, str(saturday))) for saturday in saturdays)
        told_at = max(filter(None, calls), default=None)
        ended_at = roster.deadline_of(claim, roster.locks_at)
        if ended_at == roster.locks_at and not claim.invitee:
            continue  # The lock cuts an offer short.
        if told_at is None:
            yield f"{player} lost a seat that they were never told of"
            continue
        last_hours_from = max(told_at, world.calendar.vote_closes_at(season) - 12 * HOUR)
        # An offer shows in the game at once, and its mail may follow with the next sweep.
        if (had := world.weather.time_up(last_hours_from, ended_at)) < 12 * HOUR - 3 * MINUTE:
            yield f"{player} lost a seat, with only {had} of their last 12 hours while we were up"


def played_when_told(world, season, record):
    before = None
    for played in record["rounds"]:
        for table in played["tables"]:
            yield from _of_table(world, table["id"], datetime.fromisoformat(played["scheduled_at"]), before)
        # A day's later rounds follow the one before, and no sooner than 80 minutes after its time.
        ends = [datetime.fromisoformat(table["ended_at"]) for table in played["tables"]]
        before = (
            None
            if played["number"] == 2
            else max(*ends, datetime.fromisoformat(played["scheduled_at"]) + 80 * MINUTE)
        )


def _of_table(world, table_id, scheduled_at, follows_on_at):
    shut_out, opened_at, checked = world.weather.shut_out("load balancer"), None, False
    for table in follow(world.system.store, table_id, None):
        entry = table.last
        if entry.kind in ("opened", "resumed"):
            opened_at = entry.at
            restarted = "-d" in table_id and entry.kind == "opened"  # An operator's, which opens at once.
            checked = restarted or (follows_on_at and follows_on_at <= opened_at <= follows_on_at + ON_TIME)
        if entry.kind != "moved":
            continue
        for player in (seat.player_id for seat in table.seats if not (seat.bot or checked)):
            if not _was_told(world, player, opened_at, scheduled_at):
                yield f"{table_id} was played from {opened_at}, a time that {player} was not told"
        checked = True
        absent = not (table.seats[entry.seat].bot or table.presence[entry.seat].connection)
        here_at = [at for at in world.runtime.finalists.connected_at[table_id, entry.seat] if at <= entry.at]
        for start, end in shut_out if absent else ():
            if end > opened_at and max(here_at, default=start) < start + NOTICED_WITHIN < entry.at:
                yield f"seat {entry.seat} at {table_id} was played at {entry.at}, in an outage from {start}"
                return


def _was_told(world, player, opened_at, scheduled_at):
    """By the entries in their calendar, each of which a later mail may have replaced."""
    calendar = {}
    for mail in sorted([*world.faults.mails, *world.faults.refused], key=lambda mail: mail.at):
        theirs = mail.request["Destination"]["ToAddresses"] == [f"{player}@example.com"]
        if theirs and opened_at - 28 * DAY < mail.at <= opened_at:
            for uid, at in _appointments(mail.request["Content"]["Raw"]["Data"]):
                calendar[uid] = calendar[uid] if calendar.get(uid, (None,))[0] == at else (at, mail.at)
    return any(
        at <= opened_at <= at + ON_TIME and (at == scheduled_at or told_at <= at - LEAST_NOTICE)
        for at, told_at in calendar.values()
    )


def _appointments(raw):
    parts = (part for part in message_from_bytes(b64decode(raw)).walk() if part.get_filename())
    text = "".join(part.get_payload(decode=True).decode() for part in parts)
    return [
        (uid, datetime.strptime(at, "%Y%m%dT%H%M%S").replace(tzinfo=UTC))
        for uid, at in re.findall(r"UID:(\S+).*?DTSTART:(\w{15})Z", text, re.DOTALL)
    ]
