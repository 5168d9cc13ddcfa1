"""A month's bill and the first limit, from measured counts, list prices and the suppositions below."""

import argparse
from dataclasses import dataclass, replace
from statistics import mean

from benchmarks.capacity import READ_UNIT, TALLY_BYTES, WRITE_UNIT, Usage
from benchmarks.counts import BATCH, Counts, count
from benchmarks.screens import Reading
from chalicelib.api.routes.index import ALL_ROUTES
from chalicelib.api.screens.refresh import IDLE
from chalicelib.core.cache import RECENT_FOR
from chalicelib.core.calendar import SEASON_DAYS, WEEKS
from chalicelib.core.i18n.languages import LANGUAGES
from chalicelib.core.log import log
from chalicelib.engine.overview import READ_EVERY_SECONDS
from chalicelib.engine.room import TIME_EVERY_SECONDS
from chalicelib.engine.server import MAX_SPECTATORS, POLL_SECONDS
from chalicelib.tournament.finals.weekend.rounds import ROUND_GAP, STAGES
from chalicelib.tournament.qualifying.listings import REPLACED_WITHIN
from chalicelib.tournament.qualifying.own_results import NIGHT
from chalicelib.tournament.qualifying.row_file import PAGE_BYTES
from chalicelib.tournament.qualifying.snapshot import MOST_RECENT_ROWS
from chalicelib.tournament.qualifying.tallies import SHARDS
from chalicelib.tournament.workflow.engine_scaling import MOST_TASKS, TASKS, WARM_UP, tasks_for
from chalicelib.whist.cards import DEAL_SIZES
from infra.stage import Stage

DOLLARS = {  # For one of each, by US East's list, without free tiers or tax.
    "read unit": 0.125e-6,
    "write unit": 0.625e-6,
    "GB stored": 0.25 + 0.20,  # With point-in-time recovery.
    "gateway request": 3.5e-6,
    "CloudFront request": 1e-6,
    "CloudFront function": 0.1e-6,
    "CloudFront GB": 0.085,
    "invocation": 0.2e-6,
    "GB logged": 0.50,
    "GB-second": 0.0000166667,
    "S3 read": 0.4e-6,
    "S3 write": 5e-6,
    "GB in S3": 0.023,
    "task-hour": 0.04048 + 2 * 0.004445 + 0.005,  # 1 vCPU, 2 GB and an address.
    "socket-hour": 0.008 / 3000,
    "engine GB": 0.09 + 0.008,
}
ALARMS, CUSTOM_METRICS, API_GB, SWEEP_GB = 22, 14, 1024 / 1024, 3008 / 1024
"""A test holds these to the stack."""
STANDING_DOLLARS = {
    "load balancer, addresses": 23.73,
    "custom metrics, alarms, dashboard": 0.30 * CUSTOM_METRICS + 0.10 * ALARMS + 3,
    "KMS": 1,
    "DNS, S3, queues, mail": 1.5,
}

# Each daily player. They also open `/v1/me` twice and the first 20 standings once.
PRIZES, CHALLENGES_WON, SECONDS_ON_HOME = 5, 0.1, 300
EVENING, PEAK = 3, 10
"""Times the average rate, during rounds: for the bill, and for the limits."""
RANKING_EVERY = 300
"""Seconds between two of the game's own rankings of the running week."""
# Each spectator is signed in, and opens Home and `/v1/me` for each round.
FINALS_A_ROUND, ARRIVING_SECONDS = 6, 600
"""Their requests for the finals while they have no socket: on the way to a table, and when it ends."""
STUDIO_PLAYERS, STUDIO_AUDIENCE = 20_000, 2000
EDGES, FUNCTIONS = 50, 20
"""The caches that requests are spread over."""
REQUEST_SECONDS, STORE_SECONDS, EVENT_SECONDS = 0.02, 0.01, 0.003
"""The API's time: for a request, for each of its calls to DynamoDB, and for each event in it."""
SWEEP_SECONDS, SWEEP_LOG_BYTES = 0.4, 1000
"""Without its ranking."""
HEADER_BYTES, PACKET_BYTES = 500, 80
REHEARSALS, REHEARSAL_HOURS = 2, 0.2
PRACTICE_GAMES, PRACTICE_HOURS = 18 * 3, 0.3
"""In a season. No two games overlap, so each keeps a task running for that long."""
# The ranking with a million players ranked, from `benchmarks.standings_live`. The seconds are two or three
# times the CPU time that it measures, because Lambda also bills the waits, and a minute can be busier.
MINUTE_SECONDS, SNAPSHOT_BYTES = 1.5, 2e6
"""A sweep's ranking, and the most that its snapshot holds. A smaller game is priced the same."""
FILE_SECONDS, FILE_BYTES = 10, 50e6
"""A new file of all the rows, which is smaller in proportion for a smaller game."""
SWEEP_S3_READS, SWEEP_S3_WRITES, INDEX_READS_OF_A_CHANGE = 2, 3, 2.2
S3_SECONDS, SNAPSHOT_KEPT_DAYS, FILE_KEPT_DAYS = 0.05, 4, 16
"""A call to S3; and how long the bucket keeps each object, with its old version."""

DAY, DAYS, GB = 86400, 30, 1e9
SEASONS = DAYS / SEASON_DAYS
ROUND_SECONDS = ROUND_GAP.total_seconds()
PLAY_SECONDS = len(STAGES) * ROUND_SECONDS
PLAY_DAYS = len({stage.day for stage in STAGES.values()})
ENGINE_HOURS = (PLAY_SECONDS + PLAY_DAYS * WARM_UP.total_seconds()) / 3600
RANKED = mean(1 - (1 - CHALLENGES_WON) ** (day + 0.5) for day in range(SEASON_DAYS))
"""The share of players who have won a Challenge, over the season. Their prizes are a contender's."""
PRACTICE_GAME = {
    "task-hour": PRACTICE_HOURS,
    "read unit": PRACTICE_HOURS * 3600 / POLL_SECONDS + 600,
    "write unit": 360,
}
ENGINE_HOUR = {
    "task-hour": 1,
    "read unit": 3600 * (STAGES[1].tables + 1) / POLL_SECONDS,
    "write unit": 3600 * STAGES[1].tables / RECENT_FOR.total_seconds(),  # Bulletins.
}

Use = dict[str, float]
"""How many of each thing in `DOLLARS`."""


def dollars(*uses: tuple[float, Use]) -> float:
    """For so many times each."""
    return sum(times * DOLLARS[name] * amount for times, use in uses for name, amount in use.items())


def missed(rate: float, caches: int, seconds: float) -> float:
    """The share of so many requests a second that find no copy. Each that does leaves one for `seconds`."""
    return 1 / (1 + rate / caches * seconds)


def max_age(path: str) -> int:
    return next(
        each.max_age for routes in ALL_ROUTES for each in routes.operations if each.path.endswith(path)
    )


def at_the_edge(size: float, *, worded: bool = False) -> Use:
    return {
        "CloudFront request": 1,
        "CloudFront function": worded,
        "CloudFront GB": (size + HEADER_BYTES) / GB,
    }


def in_the_api(store_calls: float, read_units: float = 0, events: int = 0) -> Use:
    seconds = REQUEST_SECONDS + store_calls * STORE_SECONDS + events * EVENT_SECONDS
    return {"gateway request": 1, "invocation": 1, "GB-second": seconds * API_GB, "read unit": read_units}


def units(usage: Usage) -> Use:
    return {"read unit": usage.read_units, "write unit": usage.write_units}


def answered(screen: Reading, rate: float) -> Use:
    """One of so many requests a second that reach the API."""
    alone = missed(rate, FUNCTIONS, RECENT_FOR.total_seconds())
    return in_the_api(screen.mean("requests", alone), screen.mean("read_units", alone))


def personal(screen: Reading, rate: float, *, worded: bool = False) -> float:
    """In dollars a second, as is `public`."""
    return rate * dollars((1, at_the_edge(screen.gzipped_bytes, worded=worded)), (1, answered(screen, rate)))


def public(screen: Reading, rate: float, kept_for: float, *, worded: bool = False) -> float:
    misses = rate * missed(rate, EDGES * (len(LANGUAGES) if worded else 1), kept_for)
    return dollars(
        (rate, at_the_edge(screen.gzipped_bytes, worded=worded)), (misses, answered(screen, misses))
    )


@dataclass(frozen=True)
class Game:
    counts: Counts
    players: float
    audience: float
    prizes: int
    """How many of each player's prizes the game sends a day. With none, it sends its own rankings."""

    def bill(self) -> dict[str, float]:
        events = self.counts.events
        stored = self.prizes * events.prize_bytes + CHALLENGES_WON * events.challenge_bytes
        return {
            "Standing charges": sum(STANDING_DOLLARS.values()),
            "The sweep and its ranking": self._sweeps(),
            "Prizes, or the game's rankings": self._prizes_or_rankings(),
            "Challenges and their draws": DAYS * self.players * dollars(*self._challenges(), *self._draws()),
            "Each month of stored events": dollars((DAYS * self.players, {"GB stored": stored / GB})),
            "The Masters screen and standings": self._masters_screen(),
            "Home, with its polling": self._home(),
            "Engine tasks, with rehearsals and practice": self._engine(),
            "The audience's sockets": self._sockets(),
            "The audience's requests": self._audience_requests(),
        }

    def loads(self) -> dict[str, tuple[float, float]]:
        """Each limit's load and size: in round 1, at the peak, while the whole audience arrives."""
        screens, stage = self.counts.screens, Stage.model_fields
        home, me, page = screens["Home in a round"], screens["`/me` in a round"], screens["20 standings"]
        visits, arrivals = PEAK * self.players / DAY, self.audience / ARRIVING_SECONDS
        homes, mes = visits * _requests_a_visit(home) + arrivals, 2 * visits + arrivals
        uses = [(visits * times, use) for times, use in (*self._prizes(), *self._challenges())]
        for screen, rate in (home, homes), (me, mes), (page, visits):
            uses.append((rate, in_the_api(screen.mean("requests"), screen.mean("read_units"))))
        uses.append((tasks_for(round(self.audience)) / 3600, ENGINE_HOUR))

        def total(name: str) -> float:
            return sum(times * use.get(name, 0) for times, use in uses)

        return {
            "Write units a second, on a new table": (total("write unit"), 4000),
            "Read units a second, on a new table": (total("read unit"), 12_000),
            "Requests a second for Home": (homes, stage["requests_per_second"].default),
            "API functions at once": (total("GB-second") / API_GB, stage["api_concurrency"].default),
            "Write units a second, on the tallies' keys": (visits * self.prizes * 2, SHARDS * 1000),
            "Spectators": (self.audience, MOST_TASKS * MAX_SPECTATORS),
        }

    def _prizes(self) -> list[tuple[float, Use]]:
        """One player's day, as are the next two."""
        events, batches = self.counts.events, self.prizes / BATCH
        return [
            (batches, self._batch_request()),
            (batches * (1 - RANKED), units(events.prizes)),
            (batches * RANKED, units(events.contenders_prizes)),
        ]

    def _challenges(self) -> list[tuple[float, Use]]:
        day = units(self.counts.events.challenge_day)
        return [(CHALLENGES_WON * 4 / BATCH, self._batch_request()), (CHALLENGES_WON, day)]

    def _draws(self) -> list[tuple[float, Use]]:
        acknowledgement = at_the_edge(0) | in_the_api(1)
        return [(CHALLENGES_WON, acknowledgement), (CHALLENGES_WON / BATCH, units(self.counts.events.draws))]

    def _batch_request(self) -> Use:
        return at_the_edge(50 * BATCH) | in_the_api(self.counts.events.prizes.requests, events=BATCH)

    def _prizes_or_rankings(self) -> float:
        if self.prizes or not self.players:
            return DAYS * self.players * dollars(*self._prizes())
        ranking = self.counts.events.ranking
        sent = at_the_edge(0) | in_the_api(ranking.requests, events=BATCH) | units(ranking)
        # A ranking takes a write unit for each KB, twice. Each sweep reads the weeks so far.
        read = {"read unit": mean(WEEKS) * ranking.write_units / 2 * WRITE_UNIT / READ_UNIT}
        return DAYS * dollars((DAY / RANKING_EVERY, sent), (DAY / 60, read))

    def _sweeps(self) -> float:
        minute = units(self.counts.quiet_sweep) | {
            "GB-second": SWEEP_SECONDS * SWEEP_GB,
            "GB logged": SWEEP_LOG_BYTES / GB,
        }
        probe, tally = at_the_edge(0) | in_the_api(1, 1), {"read unit": TALLY_BYTES / READ_UNIT}
        # The index gives a changed tally at half price. Every tally is also read once a day.
        changes = self.players * (self.prizes * RANKED + CHALLENGES_WON)
        tallies = changes * INDEX_READS_OF_A_CHANGE / 2 + self.players
        snapshots = self._snapshots(changes) if self.players else []
        return DAYS * dollars((DAY / 60, minute), (DAY / 60, probe), (tallies, tally), *snapshots)

    def _snapshots(self, changes: float) -> list[tuple[float, Use]]:
        """A day of publishing the standings, and of every API function fetching them."""
        ranked = self.players * RANKED
        millions = ranked / 1e6
        # The daily check makes each ranked player's row anew, as a change does.
        files = 1 + (changes + ranked) / MOST_RECENT_ROWS if ranked > MOST_RECENT_ROWS else 0
        pages = files * millions * FILE_BYTES / PAGE_BYTES
        functions = min(FUNCTIONS, 3 * self.players / (DAY / 60))  # Those that are asked in a minute.
        kept = DAY / 60 * 2 * SNAPSHOT_BYTES * SNAPSHOT_KEPT_DAYS + pages * PAGE_BYTES * FILE_KEPT_DAYS
        return [
            (DAY / 60, {"GB-second": MINUTE_SECONDS * SWEEP_GB}),
            (DAY / 60, {"S3 read": SWEEP_S3_READS, "S3 write": SWEEP_S3_WRITES}),
            (files, {"GB-second": millions * FILE_SECONDS * SWEEP_GB, "S3 write": 1}),
            (pages, {"S3 read": 1, "GB-second": S3_SECONDS * SWEEP_GB}),
            (functions * (DAY / 60 + pages), {"S3 read": 1, "GB-second": S3_SECONDS * API_GB}),
            (1 / DAYS, {"GB in S3": kept / GB}),
        ]

    def _masters_screen(self) -> float:
        screens, visits, night = self.counts.screens, self.players / DAY, NIGHT.total_seconds()
        by_day, at_night = (personal(screens[me], 2 * visits) for me in ("`/me`, idle", "`/me` at night"))
        kept_for = mean([max_age("/standings"), REPLACED_WITHIN.total_seconds()])
        page = public(screens["20 standings"], visits, kept_for)
        return DAYS * ((DAY - night) * by_day + night * at_night + DAY * page)

    def _home(self) -> float:
        def a_second(screen: Reading, visits: float) -> float:
            return personal(screen, visits * _requests_a_visit(screen), worded=True)

        screens, visits, rounds = self.counts.screens, self.players / DAY, SEASONS * PLAY_SECONDS
        in_rounds = rounds * a_second(screens["Home in a round"], EVENING * visits)
        return in_rounds + (DAYS * DAY - EVENING * rounds) * a_second(screens["Home, idle"], visits)

    def _engine(self) -> float:
        hours = tasks_for(round(self.audience)) * ENGINE_HOURS + TASKS * REHEARSALS * REHEARSAL_HOURS
        return SEASONS * dollars((hours, ENGINE_HOUR), (PRACTICE_GAMES * bool(self.players), PRACTICE_GAME))

    def _sockets(self) -> float:
        counts, overviews = self.counts, self.counts.overviews
        game = sum(size + PACKET_BYTES for size in counts.table_messages)
        games = sum(stage.seats for stage in STAGES.values()) / STAGES[1].seats
        clock = (counts.time_message + PACKET_BYTES) * PLAY_SECONDS / TIME_EVERY_SECONDS
        deals = len(DEAL_SIZES) * sum(stage.tables for stage in STAGES.values())
        overview = len(STAGES) * overviews.whole + deals * overviews.after_a_deal
        overview += PLAY_SECONDS / READ_EVERY_SECONDS * overviews.new_audience
        spectator = {"engine GB": (games * game + clock + overview) / GB, "socket-hour": PLAY_SECONDS / 3600}
        return SEASONS * dollars((self.audience, spectator))

    def _audience_requests(self) -> float:
        screens, files, crowd = self.counts.screens, self.counts.web_files, self.audience
        arrivals, engines = crowd / ROUND_SECONDS, tasks_for(round(crowd)) * bool(crowd)
        finals = arrivals * FINALS_A_ROUND + engines / READ_EVERY_SECONDS
        a_second = (
            public(screens["`/finals` in a round"], finals, max_age("/finals"))
            + public(screens["`/announcement`"], arrivals, max_age("/announcement"), worded=True)
            + personal(screens["Home in a round"], arrivals, worded=True)
            + personal(screens["`/me` in a round"], arrivals + crowd / IDLE.total_seconds())
        )
        pages = dollars((crowd * PLAY_DAYS * len(files), at_the_edge(mean(files))))
        return SEASONS * (PLAY_SECONDS * a_second + pages)


def _requests_a_visit(home: Reading) -> int:
    return 1 + SECONDS_ON_HOME // home.refresh_after


def _players_at(limit: str, game: Game) -> float | None:
    """At which the limit is met, with the same audience. Every load is linear in the players."""
    (base, size), (load, _) = replace(game, players=0).loads()[limit], game.loads()[limit]
    return game.players * (size - base) / (load - base) if load > base else None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--players", type=int, default=1_000_000, help="daily")
    parser.add_argument("--audience", type=int, default=100_000)
    options = parser.parse_args()
    if options.players < 1 or options.audience < 0:
        parser.error("--players should be 1 or more, and --audience 0 or more")
    log.setLevel("ERROR")
    counts = count()
    sizes = (STUDIO_PLAYERS, STUDIO_AUDIENCE), (options.players, options.audience)
    games = [
        Game(counts, 0, 0, 0),
        *(Game(counts, players, crowd, prizes) for players, crowd in sizes for prizes in (0, PRIZES)),
    ]
    large, bills = games[-1], [game.bill() for game in games]
    print("| Daily players |", *(f"{game.players:,.0f} |" for game in games))
    print("| Watching |", *(f"{game.audience:,.0f} |" for game in games))
    print("| The game sends | |", *("Prizes |" if game.prizes else "Rankings |" for game in games[1:]))
    for line in bills[0]:
        print(f"| {line} |", *(f"${bill[line]:,.2f} |" for bill in bills))
    print("| Total |", *(f"${sum(bill.values()):,.0f} |" for bill in bills))
    print("\n| Limit | Load | Size | Met at, daily players |")
    for limit, (load, size) in sorted(large.loads().items(), key=lambda each: -each[1][0] / each[1][1]):
        players = _players_at(limit, large)
        print(f"| {limit} | {load:,.0f} | {size:,} | {f'{round(players, -4):,.0f}' if players else ''} |")


if __name__ == "__main__":
    main()
