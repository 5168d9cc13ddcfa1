"""Look-ups of one player, one event, the standing flags and the roster."""

from collections.abc import Iterator
from itertools import islice, takewhile
from typing import Any, ClassVar

from chalicelib.core.calendar import format_time
from chalicelib.core.errors import NotFound, NotNow
from chalicelib.core.events import Event, Id, as_json, parse_event
from chalicelib.core.i18n.wording import Words
from chalicelib.core.seasons import first_season, running_season
from chalicelib.core.system import System
from chalicelib.core.unit_of_work import UnitOfWork
from chalicelib.core.values import STORED
from chalicelib.ops.audit import AuditEntry
from chalicelib.ops.base import Paged, Report, Row, Season
from chalicelib.ops.players import profile_row
from chalicelib.tournament.finals.awards import Award
from chalicelib.tournament.finals.headlines import headline
from chalicelib.tournament.finals.outlook import load_outlook
from chalicelib.tournament.finals.roster.model import SEATS, Claim, Roster
from chalicelib.tournament.finals.service import current_finals
from chalicelib.tournament.finals.store import load_weekend
from chalicelib.tournament.intake import Receipt, receipt_of, receipts_of
from chalicelib.tournament.outbox.mail import Earlier, Mail
from chalicelib.tournament.player_data.events import Ledger, ledger_of
from chalicelib.tournament.player_data.service import NOT_LISTED, PlayerData
from chalicelib.tournament.players.accounts import accounts_of
from chalicelib.tournament.players.flags import REGISTER, FlagChange, Flags, flags_in
from chalicelib.tournament.practice import practice_histories
from chalicelib.tournament.qualifying.own_standing import Standing
from chalicelib.tournament.qualifying.service import final_order

DETAILS = ("coins", "bars", "place", "day", "target_id", "reason")
RESERVES_LISTED = 20


class PlayerLookUp(Paged):
    """One player: their screen, points, flags, seats, mail and awards, and their events, the latest first."""

    example: ClassVar = {"player_id": "p007"}

    player_id: Id
    season: Season | None = None
    """Show only this season. By default you get all events, and the points of the last two seasons."""

    def read(self, system: System) -> dict[str, Any]:
        player_data = PlayerData(system, self.player_id)
        events, cursor = player_data.ledger.page(self.limit, self.cursor, self.season)
        page = {"events": [_event_row(player_data.ledger, event) for event in events], "next": cursor}
        if self.cursor:
            return page
        seasons = [n for n in player_data.seasons_played if self.season in (None, n)][-2:]
        return {
            "player": _who(player_data),
            "screen": _screen(system, self.player_id),
            "points": [_points_row(player_data.standing(season)) for season in seasons],
            "flags": _flag_rows(system, _standing(system, player_data.ledger.flags)),
            "seats": [
                {"season": r.season, **_claim_row(system, r, claim)} for r, claim in player_data.claims
            ],
            "tables": [{"season": n, "round": r.number, "table_id": t.id} for n, r, t in player_data.tables],
            "mail": [_mail_row(mail) for mail in player_data.mails],
            "awards": [_award_row(award) for award in player_data.awards],
            "rewards": [
                {"reward": reward, "acknowledged by the game": format_time(at) if at else "not yet"}
                for reward, at in sorted(player_data.payments.items(), reverse=True)[: self.limit]
            ],
            "audit": [
                str(AuditEntry.model_validate(change, context=STORED)) for change in player_data.changes
            ],
            **page,
            "not listed": f"{NOT_LISTED} `event` finds any event by its id.",
        }


class EventLookUp(Report):
    """One event by the game's id for it, and whether it counted."""

    example: ClassVar = {"event_id": "e1234"}

    event_id: Id

    def read(self, system: System) -> dict[str, Any]:
        receipt = receipt_of(system, self.event_id)
        if receipt.event is None:
            waiting = " A void of it has." if receipt.voided_by else ""
            raise NotFound(
                "no_such_event", f"No event with that id has arrived, or it was rejected.{waiting}"
            )
        event = parse_event(receipt.event)
        row = _event_row(ledger_of(system, event.player_id), event, receipt)
        return {"event": [{"player_id": event.player_id, **row}]}


class StandingFlags(Paged):
    """Every fair-play flag that stands, whether the game or an operator raised it."""

    def read(self, system: System) -> dict[str, Any]:
        items = system.store.query(REGISTER, after=self.cursor or "")
        flagged = (
            (item["sk"], standing) for item in items if (standing := _standing(system, flags_in(item)))
        )
        found = list(islice(flagged, self.limit + 1))
        page = dict(found[: self.limit])
        rows = _flag_rows(system, [change for own in page.values() for change in own])
        owners = (player for player, own in page.items() for _ in own)
        return {
            "flags": [{"player_id": owner, **row} for owner, row in zip(owners, rows, strict=True)],
            "next": found[self.limit - 1][0] if len(found) > self.limit else None,
        }


class RosterLookUp(Report):
    """A season's invitations, offers and reserves, as they stand now."""

    season: Season | None = None
    """The default is the latest season that has ended."""

    def read(self, system: System) -> dict[str, Any]:
        season = self.season or max(first_season(system), running_season(system) - 1)
        roster = current_finals(system, season).roster
        if roster is None:
            raise NotNow("no_roster", f"Season {season}'s invitations have not gone out yet.")
        histories = practice_histories(system, (claim.player_id for claim in roster.claims)).items()
        practised = {id_: format_time(each.sat_down_at) for id_, each in histories if each.sat_down_at}
        entrants = weekend.entrants if (weekend := load_weekend(system, season)) else ()
        state = "locked" if roster.locked else "open"
        if roster.cancelled:
            state = "cancelled"
        hour = f"at {roster.hour}:00" if roster.hour else "with the hour still being voted"
        confirmed = sum(claim.state == "confirmed" for claim in roster.claims)
        return {
            "roster": f"Season {season}: {state}, {confirmed} confirmed, for {roster.saturday} {hour}.",
            "seats": [
                {
                    "player_id": c.player_id,
                    **_claim_row(system, roster, c),
                    "practised": practised.get(c.player_id, "never"),
                }
                for c in roster.claims
            ],
            "reserves": _reserve_rows(system, roster),
            "disqualified": [{"player_id": e.player_id} for e in entrants if e.disqualified_in is not None],
        }


def _who(player_data: PlayerData) -> list[Row]:
    history = player_data.history
    erased = history.erased_at and format_time(history.erased_at)
    return [{**profile_row(history.profile), "erased": erased}]


def _reserve_rows(system: System, roster: Roster) -> list[Row]:
    """List the reserves who have had no offer: the next in line, and the latest who were passed over."""
    places = {first.player_id: first.place for first in roster.first_reserves}
    start = max(SEATS, roster.reached - RESERVES_LISTED)
    order = final_order(system, roster.season, start, roster.reached - start + RESERVES_LISTED) or []
    places |= {id_: place for place, id_ in enumerate(order, start + 1) if not roster.claim_of(id_)}
    accounts, rows = accounts_of(UnitOfWork(system), places), []
    for player_id, place in places.items():
        if roster.locked:
            state = "had no offer"
        elif roster.first_reserve(player_id):
            state = "reinstated, in line"
        elif place <= roster.reached or not roster.reserves_left:
            state = "passed over"
        else:
            state = "in line"
        if accounts[player_id].erased_at:
            state += ", erased"
        elif accounts[player_id].flags.at(system.now()):
            state += ", flagged"
        rows.append({"player_id": player_id, "place": place, "state": state})
    return rows


def _screen(system: System, player_id: str) -> list[Row]:
    situation = load_outlook(system, player_id, with_flags=True).situation
    return [
        {"season": each.season, "state": each.state, **headline(each, Words("en"))._asdict()}
        for each in filter(None, (situation, situation.other_finals))
    ]


def _event_row(ledger: Ledger, event: Event, receipt: Receipt | None = None) -> Row:
    raw, why = as_json(event), ledger.why_not_counted(event, receipt)
    return {
        "at": format_time(event.at),
        "event_id": event.id,
        "type": event.type,
        "week": "season {}, week {}".format(*ledger.week_of(event)),
        **{name: raw.get(name) for name in DETAILS},
        "counted": why is None,
        "why not": why,
    }


def _points_row(own: Standing) -> Row:
    sources = {"prizes": "", "game": " (by the game's own ranking)"}
    weeks = (f"{w.week}: {w.points} for {w.coins:,} coins{sources[w.source]}" for w in own.weeks if w.coins)
    return {
        "season": own.season,
        "as of": "final" if own.final else format_time(own.as_of),
        "place": own.place or "unranked",
        "points": own.points,
        "by week": "; ".join(weeks),
        "Challenge days": own.challenge_days,
    }


def _standing(system: System, flags: Flags) -> list[FlagChange]:
    """Return the flags that were raised after the last time that one was lifted."""
    past = (change for change in reversed(flags.changes) if change.at <= system.now())
    return list(takewhile(lambda change: change.flagged, past))


def _flag_rows(system: System, changes: list[FlagChange]) -> list[Row]:
    events = (receipt.event for receipt in receipts_of(system, (change.event_id for change in changes)))
    reasons = {event["id"]: event.get("reason") for event in events if event}
    return [
        {"since": format_time(c.at), "event_id": c.event_id, "reason": reasons.get(c.event_id)}
        for c in changes
    ]


def _claim_row(system: System, roster: Roster, claim: Claim) -> Row:
    has_deadline = claim.unanswered and not (roster.waiting or roster.cancelled)
    return {
        "place": claim.place,
        "state": claim.state + (", flagged" if claim.flagged else ""),
        "lost to": claim.lost_to,
        "vote": claim.vote,
        "told": claim.told_at and format_time(claim.told_at),
        "answer by": format_time(roster.deadline_of(claim, system.now())) if has_deadline else None,
    }


def _mail_row(mail: Mail) -> Row:
    sendings: list[Mail | Earlier] = [*mail.earlier, mail]
    return {
        "owed": format_time(mail.owed_at),
        "kind": f"{mail.kind}, season {mail.season}",
        "what became of it": " Then resent: ".join(" ".join(_fate(each)) for each in sendings),
        "mail_id": mail.id,
    }


def _fate(mail: Mail | Earlier) -> Iterator[str]:
    problem = " ".join(filter(None, (mail.problem, mail.bounce)))
    if mail.state in ("sent", "bounced") and mail.tried_at:
        yield f"Sent on {format_time(mail.tried_at)}."
    if mail.delivered_at:
        yield f"Delivered to their mail server by {format_time(mail.delivered_at)}."
    if mail.state != "sent":
        yield {
            "owed": f"Still to be sent: {problem or 'not tried yet'}.",
            "untrue": "Not sent, as it was no longer true.",
            "failed": f"Failed: {problem}.",
            "bounced": f"SES reported: {problem}.",
        }[mail.state]
    elif not mail.delivered_at:
        yield "SES has not reported its delivery."


def _award_row(award: Award) -> Row:
    prize, state = award.prize, "disqualified" if award.disqualified else award.state
    return {"season": award.season, "place": award.place, "state": state} | prize.model_dump(
        include={"bars", "coins", "keepsake"}
    )
