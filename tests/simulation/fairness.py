"""Our outage cost no player anything. Judged by the weather and the mail, never by our record of uptime."""

import re
from base64 import b64decode
from datetime import datetime
from email import message_from_bytes

from chalicelib.core.calendar import day_of
from chalicelib.tables.store import follow
from chalicelib.tournament.finals.store import load_finals
from tests.simulation.weather import HOUR, MINUTE

ON_TIME = 6 * MINUTE
"""A round may start up to five minutes late, and its tables open just after."""
LEAST_NOTICE = 9 * MINUTE
"""Of the 15 minutes, a fault too short to be an outage can take five, and the next sweep one."""
NOTICED_WITHIN = 7 * MINUTE
"""An empty seat plays on until a fault has become an outage, counted from the first probe that fails."""
SLOWEST_WRITE = MINUTE / 4


def whole_time_to_answer(world, season, record):
    roster = load_finals(world.system, season).roster
    roster = roster.replace(saturday=day_of(roster.locks_at))  # The weekend may have moved since the lock.
    for claim in (claim for claim in roster.claims if claim.state == "expired"):
        kind, player = "invitation" if claim.invitee else "offer", claim.player_id
        # A postponement asks anew whoever has yet to answer.
        asked_at = max(claim.since, world.operator.postponed_at.get(season, claim.since))
        calls = (mail.at for mail in _mail_to(world, player) if mail.id.startswith(f"{kind}-{season}-"))
        told_at = next((at for at in calls if at >= asked_at), None)
        ended_at = roster.deadline_of(claim, roster.locks_at)
        if ended_at == roster.latest_lock:
            continue  # Play cannot wait any longer.
        if ended_at >= roster.noon and claim.has_own_deadline:
            runs_from = max(claim.since, asked_at, roster.noon - 12 * HOUR)
            due = roster.noon - runs_from - NOTICED_WITHIN
            if (had := world.weather.time_up(claim.since, ended_at)) < due:
                yield f"the lock did not wait for {player}, who had only {had} while we were up"
            continue
        if told_at is None:
            yield f"{player} lost a seat that they were never told of"
            continue
        last_hours_from = max(told_at, world.calendar.vote_closes_at(season) - 12 * HOUR)
        # An offer shows in the game at once, and its mail may follow with the next sweep.
        if (had := world.weather.time_up(last_hours_from, ended_at)) < 12 * HOUR - 3 * MINUTE:
            yield f"{player} lost a seat, with only {had} of their last 12 hours while we were up"


def played_when_told(world, season, record):
    before, cheat = None, world.operator.accused.get(season)
    for played in record["rounds"]:
        for table in played["tables"]:
            yield from _of_table(
                world, table["id"], cheat, datetime.fromisoformat(played["scheduled_at"]), before
            )
        # A day's later rounds follow the one before, and no sooner than 80 minutes after its time.
        ends = [datetime.fromisoformat(table["ended_at"]) for table in played["tables"]]
        before = (
            None
            if played["number"] == 2
            else max(*ends, datetime.fromisoformat(played["scheduled_at"]) + 80 * MINUTE)
        )


def _of_table(world, table_id, cheat, scheduled_at, follows_on_at):
    shut_out, opened_at, checked = world.weather.shut_out("load balancer"), None, False
    for table in follow(world.system.store, table_id, None):
        entry = table.last
        if entry.kind in ("opened", "resumed"):
            opened_at = entry.at
            restarted = "-d" in table_id and entry.kind == "opened"  # An operator's, which opens at once.
            checked = restarted or (follows_on_at and follows_on_at <= opened_at <= follows_on_at + ON_TIME)
        penalty = entry.kind in ("started", "emptied") or getattr(entry, "cause", None) == "timeout"
        if penalty and not getattr(entry, "for_good", False):
            for spell in world.weather.struck_between(entry.at, entry.at, ("load balancer",)):
                if entry.at > spell.start + SLOWEST_WRITE:
                    yield f"{table_id} acted against a player at {entry.at}, while nobody could reach it"
                    return
        if entry.kind != "moved":
            continue
        humans = {n: s.player_id for n, s in enumerate(table.seats) if not (s.bot or s.player_id == cheat)}
        for player in () if checked else humans.values():
            if not _was_told(world, player, opened_at, scheduled_at):
                yield f"{table_id} was played from {opened_at}, a time that {player} was not told"
        checked = True
        absent = entry.seat in humans and not table.presence[entry.seat].connection
        here_at = [at for at in world.runtime.finalists.connected_at[table_id, entry.seat] if at <= entry.at]
        for start, end in shut_out if absent else ():
            noticed_at, was_back = start + NOTICED_WITHIN, any(at >= end for at in here_at)
            if end > opened_at and not was_back and max(here_at, default=start) < noticed_at < entry.at:
                yield f"seat {entry.seat} at {table_id} was played at {entry.at}, in an outage from {start}"
                return


def _was_told(world, player, opened_at, scheduled_at):
    """By the entries in their calendar, each of which a later mail may have replaced."""
    calendar = {}
    for mail in (mail for mail in _mail_to(world, player) if mail.at <= opened_at):
        for uid, at, title in _appointments(mail.request["Content"]["Raw"]["Data"]):
            known_at, _, known_title = calendar.get(uid, (None, None, None))
            if at and known_at and known_at <= mail.at and title != known_title:
                calendar[uid, known_title] = calendar[
                    uid
                ]  # Once a round begins, its entry passes to the next.
            if at != known_at:
                calendar[uid] = at, mail.at, title
    return any(
        at and at <= opened_at <= at + ON_TIME and (at == scheduled_at or told_at <= at - LEAST_NOTICE)
        for at, told_at, _ in calendar.values()
    )


def _mail_to(world, player):
    """With what SES refused for their address or its content, since that holds nobody up."""
    mails = sorted([*world.faults.mails, *world.faults.refused], key=lambda mail: mail.at)
    return [mail for mail in mails if mail.request["Destination"]["ToAddresses"] == [f"{player}@example.com"]]


def _appointments(raw):
    """Each entry's id, its start unless it is cancelled, and its title."""
    parts = (part for part in message_from_bytes(b64decode(raw)).walk() if part.get_filename())
    for entry in "".join(part.get_payload(decode=True).decode() for part in parts).split("BEGIN:VEVENT")[1:]:
        start = datetime.fromisoformat(re.search(r"DTSTART:(\w+)", entry)[1])
        uid, title = (re.search(rf"{field}:(.+)", entry)[1] for field in ("UID", "SUMMARY"))
        yield uid, None if "STATUS:CANCELLED" in entry else start, title
