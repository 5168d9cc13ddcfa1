"""Writes a report as JSON, or in words that say what to do next."""

import json
from collections.abc import Iterator
from pathlib import Path

from chalicelib.cli.reconcile.comparison import Report
from chalicelib.core.calendar import format_time
from chalicelib.core.events import Event, as_json

EVENTS_SHOWN = 20


def in_json(report: Report) -> str:
    return json.dumps(
        {
            "season": report.season,
            "missing": sorted(report.missing),
            "extra": sorted(report.extra),
            "changed": sorted(report.changed),
            "enters": report.enters,
            "leaves": report.leaves,
            "late": sorted(report.late & report.missing.keys()),
            "differ_only_in_letter_case": report.similar_ids,
        }
    )


def in_words(report: Report, file: Path) -> Iterator[str]:
    verdict = "differ" if report.differs else "agree"
    yield f"Season {report.season}: {file} and the system {verdict}."
    yield f"Compared: the {report.compared_players:,} players with a point or a listed weekly place."
    late = [event for event in report.missing.values() if event.id in report.late]
    unsent = [event for event in report.missing.values() if event.id not in report.late]
    yield from _section(
        "Missing", "The system does not have these. Send them with `masters import`.", map(_described, unsent)
    )
    yield from _section("Late", "These arrived after the standings were final.", map(_described, late))
    yield from _section(
        "Extra",
        "The file does not have these. Send a `void` for each one that the game has deleted. "
        "If they are only newer than the file, use --exported-at.",
        map(_described, report.extra.values()),
    )
    yield from _section(
        "Changed",
        "An id never gets other content. Send a `void` of each, and the right event with a new id.",
        (
            f"{_described(ours)}, but the system has {_described(theirs)}"
            for ours, theirs in report.changed.values()
        ),
    )
    yield from _section(
        "Ids that differ only in letter case",
        "They count as different ids. If they are one, void the wrong events and send them correctly.",
        map(" and ".join, report.similar_ids),
    )
    if report.differs:
        yield ""
        yield from _next_steps(report)


def _next_steps(report: Report) -> Iterator[str]:
    if report.enters or report.leaves:
        enters, leaves = (", ".join(players) or "nobody" for players in (report.enters, report.leaves))
        yield f"By the file, the top 18 change. Enters: {enters}. Leaves: {leaves}."
    else:
        yield "By the file, the same players are in the top 18."
    action = f"-standings --season {report.season}"
    if report.correctable:
        yield f"The standings are final. Send the repairs, then run `masters ops correct{action}`."
        yield "That is possible until the vote closes."
    elif report.final:
        yield "The standings are final, and it is too late to correct them."
    else:
        yield f"If the repairs cannot be sent before the standings are final, run `masters ops hold{action}`."


def _section(title: str, advice: str, lines: Iterator[str]) -> Iterator[str]:
    listed = list(lines)
    if listed:
        yield ""
        yield f"{title}: {len(listed):,}. {advice}"
        yield from (f"  {line}" for line in listed[:EVENTS_SHOWN])
    if len(listed) > EVENTS_SHOWN:
        yield f"  and {len(listed) - EVENTS_SHOWN:,} more, which --json lists"


def _described(event: Event) -> str:
    fields = as_json(event)
    details = [
        f"{name} {fields[name]}" for name in ("coins", "bars", "place", "day", "target_id") if name in fields
    ]
    return f"{event.id} ({', '.join([event.player_id, event.type, *details, format_time(event.at)])})"
