"""A finalist's own weekend: their points, their place, whether they go on, and their next table."""

from chalicelib.api.screens.reader import Moment, Reader
from chalicelib.core.i18n.wording import Words
from chalicelib.core.values import Value
from chalicelib.tournament.finals.headlines import round_name
from chalicelib.tournament.finals.situation import Situation
from chalicelib.tournament.finals.weekend.model import Round, Seating, Weekend
from chalicelib.tournament.finals.weekend.order_and_cut import Placing
from chalicelib.tournament.finals.weekend.rounds import GRAND_FINAL


class NextTable(Value):
    round: int
    label: str
    table_id: str | None
    """This and `table_label` are null until the round is seated."""
    table_label: str | None
    starts: Moment | None
    """The earliest start. Null once that has passed, and while the finals are on hold."""
    after_tables: list[str]
    """The tables that must end first."""
    text: str


class OwnWeekend(Value):
    points: int
    """The points of the rounds that have ended."""
    pending_points: int | None
    """The points from your table, while the rest of its round plays on."""
    place: int
    """With `pending_points`, this is the worst place in which you can end the round. Show `place_text`."""
    place_text: str | None
    """Your place, or a range such as `7–9` while other tables play on. Null until you have a result."""
    goes_on: bool | None
    """Whether you survive the cut, as soon as that is certain. Null while it is being played for."""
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
    _, prospects, played = reader.words.gettext, situation.prospects, len(weekend.played)
    still_in = situation.may_still_play
    cut, cut_round = (weekend.cut, weekend.cut_round) if situation.state == "playing" else (None, None)
    place, goes_on, place_text, summary = placing.place, None, None, []
    if prospects:
        place = prospects.worst_place
        place_text = str(place) if prospects.best_place == place else f"{prospects.best_place}–{place}"
        goes_on = prospects.goes_on if prospects.round == cut_round else None
        points = _points(placing.contender.points + prospects.table_points, reader.words)
        summary.append(_("%(points)s, place %(place)s.", points=points, place=place_text))
    elif played:
        place_text = str(place)
        if placing.out_after:
            goes_on = False
        elif still_in and played >= 2 and not weekend.unfinished:
            goes_on = True
        summary.append(_result_so_far(situation, placing, played, reader.words))
        if goes_on:
            summary.append(_("You go on."))
    if cut:
        summary.append(_("The top %(cut)s go on after round %(number)s.", cut=cut, number=cut_round))
    elif still_in:
        summary.append(_("The Grand final starts from zero."))
    return OwnWeekend(
        points=placing.contender.points,
        pending_points=prospects.table_points if prospects else None,
        place=place,
        place_text=place_text,
        goes_on=goes_on,
        cut=cut,
        cut_round=cut_round,
        summary=" ".join(summary),
        next=_next_table(situation, weekend, reader) if still_in else None,
    )


def _points(points: int, words: Words) -> str:
    return words.ngettext("%(num)s point", "%(num)s points", points)


def _result_so_far(situation: Situation, placing: Placing, played: int, words: Words) -> str:
    _, points, place = words.gettext, _points(placing.contender.points, words), placing.place
    if situation.state == "playing":
        return _(
            "After round %(number)s: %(points)s, place %(place)s.", number=played, points=points, place=place
        )
    if played == GRAND_FINAL and not placing.out_after:  # Points do not decide the Grand final.
        return _("The Grand final gave you place %(place)s.", place=place)
    return _("%(points)s, place %(place)s.", points=points, place=place)


def _next_table(situation: Situation, weekend: Weekend, reader: Reader) -> NextTable | None:
    words, current = reader.words, weekend.unfinished
    own = current and current.table_of(situation.player_id)
    waits_for = current if own and own.outcome else None
    number = waits_for.number + 1 if waits_for else len(weekend.played) + 1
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
    if situation.prospects and situation.prospects.goes_on is None:
        text = " ".join([words.gettext("Only if you make the cut."), text])
    table_label = _table_name(seated, table, words) if seated and table and len(seated.tables) > 1 else None
    return NextTable(
        round=number,
        label=round_name(number, words),
        table_id=table.id if table else None,
        table_label=table_label,
        starts=starts,
        after_tables=after,
        text=text,
    )


def _table_name(seated: Round, table: Seating, words: Words) -> str:
    return words.gettext("table %(number)s", number=seated.tables.index(table) + 1)
