"""The rules as players read them, with the numbers that a season really has."""

from typing import Literal

from chalicelib.api.screens.reader import Screen
from chalicelib.core.i18n.wording import Words
from chalicelib.core.settings import Rules
from chalicelib.core.values import Value

SectionCode = Literal["qualifying", "challenge", "fair_play", "invitations", "weekend", "table", "game"]


class RuleSection(Value):
    code: SectionCode
    title: str
    paragraphs: list[str]


class Rulebook(Screen):
    season: int
    """The running one."""
    first_season: int
    """The earliest that can be read."""
    sections: list[RuleSection]
    week_points: list[int]
    """Masters points for places 1 to 20 of a week."""
    tie_breaks: dict[str, str]
    """Every tie-break code of the standings and the finals, in words."""


def rulebook(season: int, first_season: int, rules: Rules, words: Words) -> Rulebook:
    return Rulebook(
        language=words.language,
        season=season,
        first_season=first_season,
        sections=[*_getting_there(rules, words), *_playing(rules, words)],
        week_points=list(rules.week_points),
        tie_breaks=tie_breaks(words),
    )


def tie_breaks(words: Words) -> dict[str, str]:
    """Each names what was compared and not who won, since it is shown to both sides of a tie."""
    _ = words.gettext
    return {
        "best_week": _("best single week"),
        "challenge_days": _("Challenge days won"),
        "coins": _("league prize coins"),
        "reached_first": _("who reached the total first"),
        "player_id": _("the order of player ids"),
        "game_ranking": _("the order in the game's own ranking"),
        "first_places": _("first places"),
        "latest_round": _("place in the latest round"),
        "season_place": _("season place"),
        "contracts_made": _("contracts made"),
        "human_before_bot": _("players before bots"),
    }


def _section(code: SectionCode, title: str, *paragraphs: str) -> RuleSection:
    return RuleSection(code=code, title=title, paragraphs=list(filter(None, paragraphs)))


def _getting_there(rules: Rules, words: Words) -> list[RuleSection]:
    _ = words.gettext
    return [
        _section(
            "qualifying",
            _("Qualifying"),
            _("A season is four weeks, each from Monday to Monday. All times are Bucharest's."),
            _(
                "Each week ranks players by the coins they won as league prizes. "
                "Places 1 to 20 earn from %(most)s down to %(least)s Masters points.",
                most=rules.week_points[0],
                least=rules.week_points[-1],
            ),
            _("Your total is the points of all four weeks, plus 20 for each Challenge day won."),
            _(
                "Ties go to the better single week, then to more Challenge days won, "
                "more league prize coins, and whoever reached the total first."
            ),
        ),
        _section(
            "challenge",
            _("The Challenge"),
            _(
                "One entry a day gives three classic games in the Palace. Points by place, from the first: "
                "%(points)s. A sum of %(sum)s or more wins the day, its draw and 20 Masters points.",
                points=", ".join(map(str, rules.challenge_place_points)),
                sum=rules.challenge_winning_sum,
            ),
        ),
        _section(
            "fair_play",
            _("Fair play"),
            _(
                "A flagged account earns no Masters points, and cannot take a seat or vote. "
                "A finalist flagged after the roster locks plays on, and the prize is held for review."
            ),
            _(
                "A week that ends under a flag earns nothing, and neither does a day won under one. "
                "Your other points come back when the flag is lifted."
            ),
        ),
        _section(
            "invitations",
            _("Invitations"),
            _(
                "On the Monday after the season, at %(hour)s:00, the top 18 are invited. "
                "Everyone after them is a reserve.",
                hour=rules.invitation_hour,
            ),
            _(
                "Confirm before Wednesday 22:00 by voting for Saturday's start: 17:00, 18:00 or 19:00. "
                "A tie gives 18:00, and Sunday starts at the same hour."
            ),
            _(
                "Each free seat is then offered to the next reserve for 12 hours. "
                "On Saturday at 12:00 the roster locks, and bots take the empty seats."
            ),
        ),
    ]


def _playing(rules: Rules, words: Words) -> list[RuleSection]:
    _ = words.gettext
    streaks = _("Five made contracts running add 10 points, and five failed ones cost 10.")
    return [
        _section(
            "weekend",
            _("The weekend"),
            _(
                "On Saturday all 18 play two rounds, and 10 go on. "
                "On Sunday round 3 leaves 8, and round 4 leaves 6 for the Grand final, "
                "which starts from zero."
            ),
            _(
                "At each table you earn a point for every player who finishes below you. "
                "Cuts follow the points across all tables, and a bot never goes on ahead of a player."
            ),
            _(
                "Ties go to more first places, "
                "then to the better place in the latest round and in the season."
            ),
        ),
        _section(
            "table",
            _("At the table"),
            _(
                "A table waits %(wait)s s for its players, and you have %(move)s s for a move. "
                "While you are away the server plays for you, and you can take your seat back at any moment.",
                wait=format(rules.table_wait_seconds, "g"),
                move=format(rules.move_seconds, "g"),
            ),
            _(
                "If the server bids or chooses a card for you, that deal is marked with a small bot: "
                "a made contract scores 0, and a failed one its usual minus."
            ),
        ),
        _section(
            "game",
            _("The game"),
            _(
                "Long classic Romanian whist has 30 deals. Bid the exact number of tricks you will take. "
                "The last bidder may not bring the sum of the bids to the number of tricks."
            ),
            _(
                "Follow suit. If you cannot, play a trump; if you have none, play any card. "
                "Eight-card deals have no trump."
            ),
            _("An exact bid scores 5 plus the bid. A miss costs a point for each trick over or under."),
            streaks if rules.streak_bonuses else "",
        ),
    ]
