"""Plays the demo's season, and prints what happens along the way."""

from collections.abc import Iterable, Sequence
from typing import Any

from rich import box
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn
from rich.table import Column, Table
from rich.text import Text

from chalicelib.cli.text import printable
from chalicelib.core.calendar import BUCHAREST
from chalicelib.core.events import Event
from chalicelib.core.seasons import first_season, fix_settings
from chalicelib.local.crowd import Crowd
from chalicelib.local.demo import milestones
from chalicelib.local.game_servers import GameServers
from chalicelib.local.runtime import Runtime
from chalicelib.tournament.finals.roster.model import SEATS
from chalicelib.tournament.finals.store import load_finals, load_weekend
from chalicelib.tournament.finals.weekend.order_and_cut import classify
from chalicelib.tournament.finals.weekend.rounds import GRAND_FINAL, STAGES
from chalicelib.tournament.players.profiles import profiles_of

# The progress bar counts four weeks, the roster's three milestones, and 24 quarters of an hour of play.
STEPS = 4 + 3 + 24
CLAIM_NEWS = {
    "offered": "is offered a seat",
    "expired": "did not answer in time",
    "removed": "is flagged, and out",
}


class Story:
    def __init__(self, runtime: Runtime, season: int) -> None:
        self._runtime = runtime
        self._system = runtime.system
        self._season = season
        self._console = Console(markup=False, highlight=False, emoji=False)
        self._claims_told: set[tuple[str, str]] = set()
        self._wake_ups_seen = 0

    def tell(self, events: Sequence[Event], seed: int) -> Any:
        """Play the season, and give its record."""
        fix_settings(self._system, first_season(self._system))
        servers = GameServers(self._runtime, events)
        self._runtime.actors += [servers, Crowd(self._runtime, seed, self._news), self._roster_news]
        self._console.rule(f"Season {self._season}: {len(events):,} events")
        columns = (TextColumn("{task.description}"), BarColumn(), TaskProgressColumn(), TimeElapsedColumn())
        with Progress(*columns, console=self._console) as progress:
            bar = progress.add_task(self._time(), total=STEPS)
            for what, number in milestones(self._runtime, self._season):
                done = progress.tasks[0].completed + (what not in ("offers", "round"))
                progress.update(bar, completed=min(done, STEPS - 1), description=self._time())
                self._chapter(what, number)
            progress.update(bar, completed=STEPS)
        for event_id, reason in servers.rejected:
            self._say(f"Event {event_id} was rejected: {reason}")
        if unsent := len(events) - servers.sent:
            self._say(f"{unsent:,} events are dated after the weekend, and were not sent.")
        record = self._get("record")
        self._prizes(record)
        return record

    def _chapter(self, what: str, number: int) -> None:
        roster = load_finals(self._system, self._season).roster
        if what == "week":
            top = self._get(f"weeks/{number}")["ranking"][:1]
            winner = "".join(
                f", won by {self._name(row['player_id'])} with {row['coins']:,} coins" for row in top
            )
            self._say(f"{self._time()}  Week {number} closes{winner}")
        elif what == "invitations":
            self._standings()
        elif what == "vote" and roster:
            votes = ", ".join(f"{count} for {hour}:00" for hour, count in roster.votes.items())
            self._say(f"{self._time()}  The vote is closed: {votes}. Play starts at {roster.hour}:00.")
        elif what == "lock" and roster:
            bots = sum(entrant.bot for entrant in roster.entrants)
            self._say(f"{self._time()}  The roster locks. Humans: {SEATS - bots}, bots: {bots}.")
        elif what == "round":
            self._round(number)

    def _standings(self) -> None:
        fields = ("points", "best_week", "challenge_days", "coins")
        rows = self._get("standings")["standings"][: SEATS + 4]
        self._table(
            "The final standings: the top 18 are invited",
            ("#", "Player", "Points", "Best week", "Challenge days", "Coins"),
            ([row["place"], self._name(row["player_id"]), *(row[field] for field in fields)] for row in rows),
            cut=SEATS,
        )

    def _round(self, number: int) -> None:
        weekend, stage = load_weekend(self._system, self._season), STAGES[number]
        assert weekend
        self._console.rule(stage.name[0].upper() + stage.name[1:])
        for index, table in enumerate(weekend.played[number - 1].tables, 1):
            assert table.outcome
            scores = dict(zip(table.seats, table.outcome.scores, strict=True))
            self._say(
                f"Table {index}: " + ", ".join(f"{self._name(p)} {scores[p]}" for p in table.outcome.places)
            )
        if number not in (1, GRAND_FINAL):
            placings = classify(weekend.entrants, weekend.history[:number])[: stage.tables * stage.seats]
            self._table(
                f"The cut: {stage.go_on} go on",
                ("#", "Player", "Points", "Tie-break"),
                (
                    [place, self._name(who.player_id), who.points, (tie_break or "").replace("_", " ")]
                    for place, who, _, tie_break in placings
                ),
                cut=stage.go_on,
            )

    def _prizes(self, record: Any) -> None:
        if record["state"] == "cancelled":
            return self._say("No human took a seat, so the weekend is cancelled.")
        self._table(
            "The prizes",
            ("#", "Player", "Bars", "Coins", "VIP days", "Coffee", "Keepsake"),
            (
                [each["place"], self._name(each["player_id"]), *_prize_cells(each)]
                for each in record["results"]
            ),
        )
        mails = len(self._runtime.account.sent_mail())
        rewards = self._runtime.request("GET", "/v1/rewards", host=True).json
        waiting = f"{len(rewards['rewards'])}{' and more' if rewards['next'] else ''}"
        return self._say(f"Emails sent: {mails}. Prizes and Challenge draws waiting for the game: {waiting}.")

    def _roster_news(self) -> None:
        """Print the offers and lost seats. The runtime calls this like a simulated player."""
        if self._wake_ups_seen == self._runtime.wake_ups:
            return
        self._wake_ups_seen = self._runtime.wake_ups
        roster = load_finals(self._system, self._season).roster
        for claim in roster.claims if roster else ():
            if claim.state in CLAIM_NEWS and (claim.player_id, claim.state) not in self._claims_told:
                self._claims_told.add((claim.player_id, claim.state))
                self._news(claim.player_id, CLAIM_NEWS[claim.state])

    def _news(self, player_id: str, deed: str) -> None:
        self._say(f"{self._time()}  {self._name(player_id)} {deed}")

    def _table(
        self, title: str, headings: Sequence[str], rows: Iterable[Sequence[object]], cut: int | None = None
    ) -> None:
        table = Table(
            *(Column(heading, overflow="fold") for heading in headings), title=title, box=box.ROUNDED
        )
        for place, row in enumerate(rows, 1):
            cells = (Text(f"{c:,}", justify="right") if isinstance(c, int) else Text(str(c)) for c in row)
            table.add_row(*cells, end_section=place == cut)
        self._console.print("", table, "")

    def _say(self, line: str) -> None:
        self._console.print(printable(line), soft_wrap=True)

    def _get(self, path: str) -> Any:
        return self._runtime.request("GET", f"/v1/seasons/{self._season}/{path}").json

    def _name(self, player_id: str) -> str:
        return printable(profiles_of(self._system, [player_id])[player_id].name or player_id)

    def _time(self) -> str:
        return f"{self._system.now().astimezone(BUCHAREST):%a %d %b %H:%M}"


def _prize_cells(result: Any) -> list[object]:
    if not (prize := result.get("prize")):
        return []
    coffee = f"{prize['coffee']['count']} {prize['coffee']['kind']}"
    return [prize["bars"], prize["coins"], len(prize["vip_dates"]), coffee, prize["keepsake"]]
