"""A finalist's own weekend: their points, their place, whether they go on, and their next table."""

from chalicelib.api.screens.reader import Moment, Reader
from chalicelib.core.i18n.wording import Words
from chalicelib.core.values import Value
from chalicelib.tournament.finals.headlines import round_name
from chalicelib.tournament.finals.situation import Situation
from chalicelib.tournament.finals.weekend.model import Round, Seating, Weekend
from chalicelib.tournament.finals.weekend.rounds import GRAND_FINAL, STAGES


class NextTable(Value):
    round: int
    label: str
    table_id: str | None
    """Null until the round is seated, as is `table_label`."""
    table_label: str | None
    starts: Moment | None
    """The earliest start. Null once that has passed, and while the finals are on hold."""
    after_tables: list[str]
    """The tables that must end first."""
    text: str


class OwnWeekend(Value):
    points: int
    """Of whole rounds, as is `place`."""
    pending_points: int | None
    """From your table, while the rest of its round plays on."""
    place: int
    goes_on: bool | None
    """Whether you survived the latest cut. Null while the next is being played for."""
    cut: int | None
    """How many will survive the next cut."""
    cut_round: int | None
    """The round after which it is made."""
    summary: str
    next: NextTable | None


def own_weekend(situation: Situation, reader: Reader) -> OwnWeekend | None:
    weekend, placing = situation.weekend, situation.placing
    if not (weekend and placing) or situation.disqualified:
        return None
    _, playing, played = reader.words.gettext, situation.state == "playing", len(weekend.played)
    current = weekend.unfinished
    own = current and current.table_of(situation.player_id)
    pending = None
    if current and own and own.outcome:
        pending = STAGES[current.number].points_for(own.outcome.places.index(situation.player_id) + 1)
    cut_round = max(2, played + 1) if playing and played + 1 < GRAND_FINAL else None
    cut = STAGES[cut_round].go_on if cut_round else None
    goes_on = False if placing.out_after else True if playing and played >= 2 and not current else None
    points = reader.words.ngettext("%(num)s point", "%(num)s points", placing.contender.points)
    summary = [_("%(points)s, place %(place)s.", points=points, place=placing.place)] if played else []
    if goes_on:
        summary.append(_("You go on."))
    if cut:
        summary.append(_("The top %(cut)s go on after round %(number)s.", cut=cut, number=cut_round))
    elif playing:
        summary.append(_("The Grand final starts from zero."))
    return OwnWeekend(
        points=placing.contender.points,
        pending_points=pending,
        place=placing.place,
        goes_on=goes_on,
        cut=cut,
        cut_round=cut_round,
        summary=" ".join(summary),
        next=_next_table(situation, weekend, reader) if playing else None,
    )


def _next_table(situation: Situation, weekend: Weekend, reader: Reader) -> NextTable | None:
    words, current = reader.words, weekend.unfinished
    own = current and current.table_of(situation.player_id)
    waits_for = current if own and own.outcome else None
    number = len(weekend.played) + 1 + bool(waits_for)
    seated = weekend.round(number)
    table = seated and seated.table_of(situation.player_id)
    at = situation.round_start(number)
    starts = reader.moment(at) if at and at > situation.now else None
    others = [each for each in waits_for.tables if not each.outcome] if waits_for else []
    after = [_table_name(waits_for, each, words) for each in others if waits_for]
    if seated and seated.started_at:
        text = words.gettext("Your table is open.")
    elif at is None:
        text = words.gettext("We will tell you the new time.")
    elif starts:
        text = words.gettext("Starts: %(time)s.", time=starts.label)
    elif after:
        text = words.ngettext(
            "Starts as soon as %(tables)s ends.",
            "Starts as soon as %(tables)s end.",
            len(after),
            tables=words.listing(after),
        )
    else:
        text = words.gettext("Starts in a moment.")
    if waits_for and waits_for.number >= 2:
        text = " ".join([words.gettext("Only if you make the cut."), text])
    return NextTable(
        round=number,
        label=round_name(number, words),
        table_id=table.id if table else None,
        table_label=_table_name(seated, table, words)
        if seated and table and len(seated.tables) > 1
        else None,
        starts=starts,
        after_tables=after,
        text=text,
    )


def _table_name(seated: Round, table: Seating, words: Words) -> str:
    return words.gettext("table %(number)s", number=seated.tables.index(table) + 1)
