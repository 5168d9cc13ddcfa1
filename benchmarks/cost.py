"""A month's bill and the first limit, from measured counts, list prices and the suppositions below."""

import argparse
from dataclasses import dataclass, replace
from datetime import timedelta
from statistics import mean

from benchmarks.capacity import READ_UNIT, TALLY_BYTES
from benchmarks.counts import BATCH, Counts, count
from benchmarks.screens import Reading
from chalicelib.api.routes.index import ALL_ROUTES
from chalicelib.api.screens.refresh import IDLE
from chalicelib.core.cache import RECENT_FOR
from chalicelib.core.calendar import SEASON_DAYS
from chalicelib.core.i18n.languages import LANGUAGES
from chalicelib.core.log import log
from chalicelib.engine.room import TIME_EVERY_SECONDS
from chalicelib.engine.server import MAX_SPECTATORS, POLL_SECONDS
from chalicelib.tournament.finals.weekend.rounds import ROUND_GAP, STAGES
from chalicelib.tournament.qualifying.refresh import INDEX_LAG
from chalicelib.tournament.qualifying.tallies import SHARDS
from chalicelib.tournament.workflow.engine_scaling import MOST_TASKS, TASKS, WARM_UP, tasks_for
from infra.stage import Stage

DOLLARS = {  # For one of each, by US East's list, without free tiers or tax.
    "read unit": 0.125e-6,
    "write unit": 0.625e-6,
    "GB stored": 0.25 + 0.20,  # With point-in-time recovery.
    "gateway request": 3.5e-6,
    "CloudFront request": 1e-6,
    "CloudFront function": 0.1e-6,
    "CloudFront GB": 0.085,
    "invocation": 0.2e-6 + 350e-9 * 0.50,  # With the 350 bytes that Lambda logs.
    "GB-second": 0.0000166667,
    "S3 request": 5e-6,
    "task-hour": 0.04048 + 2 * 0.004445 + 0.005,  # 1 vCPU, 2 GB and an address.
    "socket-hour": 0.008 / 3000,
    "engine GB": 0.09 + 0.008,
}
STANDING_DOLLARS = {
    "load balancer, addresses": 23.73,
    "CloudWatch": 6.30,
    "KMS": 1,
    "DNS, S3, queues, mail": 1.5,
}

# Each daily player. They also open `/v1/me` twice and the first 20 standings once.
PRIZES, CHALLENGES_WON, SECONDS_ON_HOME = 5, 0.1, 300
EVENING, PEAK = 3, 10
"""Times the average rate, during rounds: for the bill, and for the limits."""
# Each spectator, at the web client's pace. They are signed in, and open Home and `/v1/me` for each round.
FINALS_EVERY, ANNOUNCEMENT_EVERY, ARRIVING_SECONDS = 20, 60, 600
EDGES, FUNCTIONS = 50, 20
"""The caches that requests are spread over."""
REQUEST_SECONDS, STORE_SECONDS, EVENT_SECONDS = 0.02, 0.01, 0.003
"""The API's time: for a request, for each of its calls to DynamoDB, and for each event in it."""
SWEEP_SECONDS, RANKING_SECONDS_A_MILLION, SWEEP_GB = 0.4, 8, 3008 / 1024
HEADER_BYTES, PACKET_BYTES = 500, 80
REHEARSALS, REHEARSAL_HOURS = 2, 0.2

DAY, DAYS, GB = 86400, 30, 1e9
SEASONS = DAYS / SEASON_DAYS
ROUND_SECONDS = ROUND_GAP.total_seconds()
PLAY_SECONDS = len(STAGES) * ROUND_SECONDS
PLAY_DAYS = len({stage.day for stage in STAGES.values()})
ENGINE_HOURS = (PLAY_SECONDS + PLAY_DAYS * WARM_UP.total_seconds()) / 3600
EVENTS = PRIZES + 4 * CHALLENGES_WON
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
    return {"gateway request": 1, "invocation": 1, "GB-second": seconds, "read unit": read_units}


def answered(screen: Reading, rate: float) -> Use:
    """One of so many requests a second that reach the API."""
    alone = missed(rate, FUNCTIONS, RECENT_FOR.total_seconds())
    return in_the_api(screen.mean("requests", alone), screen.mean("read_units", alone))


def personal(screen: Reading, rate: float, *, worded: bool = False) -> float:
    """In dollars a second, as is `public`."""
    return rate * dollars((1, at_the_edge(screen.gzipped_bytes, worded=worded)), (1, answered(screen, rate)))


def public(screen: Reading, rate: float, path: str, *, worded: bool = False) -> float:
    misses = rate * missed(rate, EDGES * (len(LANGUAGES) if worded else 1), max_age(path))
    return dollars(
        (rate, at_the_edge(screen.gzipped_bytes, worded=worded)), (misses, answered(screen, misses))
    )


@dataclass(frozen=True)
class Game:
    counts: Counts
    players: float
    audience: float

    def bill(self) -> dict[str, float]:
        stored = {"GB stored": self.counts.events.prize_bytes / GB}
        return {
            "Standing charges": sum(STANDING_DOLLARS.values()),
            "The sweep and its ranking": self._sweeps(),
            "Events": DAYS * self.players * dollars(*self._events_a_day()),
            "Each month of stored events": dollars((DAYS * self.players * EVENTS, stored)),
            "The Masters screen and standings": self._masters_screen(),
            "Home, with its polling": self._home(),
            "Engine tasks, with rehearsals": self._engine(),
            "The audience's sockets": self._sockets(),
            "The audience's requests": self._audience_requests(),
        }

    def loads(self) -> dict[str, tuple[float, float]]:
        """Each limit's load and size: in round 1, at the peak, while the whole audience arrives."""
        screens, stage = self.counts.screens, Stage.model_fields
        home, me, page = screens["Home in a round"], screens["`/me` in a round"], screens["20 standings"]
        visits, arrivals = PEAK * self.players / DAY, self.audience / ARRIVING_SECONDS
        homes, mes = visits * _requests_a_visit(home) + arrivals, 2 * visits + arrivals
        uses = [(visits * times, use) for times, use in self._events_a_day()]
        for screen, rate in (home, homes), (me, mes), (page, visits):
            uses.append((rate, in_the_api(screen.mean("requests"), screen.mean("read_units"))))
        uses.append((tasks_for(round(self.audience)) / 3600, ENGINE_HOUR))

        def total(name: str) -> float:
            return sum(times * use.get(name, 0) for times, use in uses)

        return {
            "Write units a second, on a new table": (total("write unit"), 4000),
            "Read units a second, on a new table": (total("read unit"), 12_000),
            "Requests a second for Home": (homes, stage["requests_per_second"].default),
            "API functions at once": (total("GB-second"), stage["api_concurrency"].default),
            "Write units a second, on the tallies' keys": (visits * PRIZES * 2, SHARDS * 1000),
            "Spectators": (self.audience, MOST_TASKS * MAX_SPECTATORS),
        }

    def _events_a_day(self) -> list[tuple[float, Use]]:
        """One player's. From a season's first Challenge won they are a contender, whose prizes cost more."""
        events = self.counts.events
        contending = 1 - mean((1 - CHALLENGES_WON) ** day for day in range(SEASON_DAYS))
        taken = (
            (PRIZES * (1 - contending) / BATCH, events.prizes),
            (PRIZES * contending / BATCH, events.contenders_prizes),
            (CHALLENGES_WON, events.challenge_day),
        )
        request = at_the_edge(50 * BATCH) | in_the_api(events.prizes.requests, events=BATCH)
        units = ((times, {"read unit": u.read_units, "write unit": u.write_units}) for times, u in taken)
        return [(EVENTS / BATCH, request), *units]

    def _sweeps(self) -> float:
        quiet, busy = self.counts.quiet_sweep, self.counts.events.minute_after
        minute = {
            "GB-second": (SWEEP_SECONDS + RANKING_SECONDS_A_MILLION * self.players / 1e6) * SWEEP_GB,
            "read unit": quiet.read_units,
            "write unit": quiet.write_units,
            "S3 request": busy.bucket_requests * bool(self.players),
        }
        # The index gives a changed tally to each sweep within its lag, at half price. Midnight reads all.
        tallies = self.players * (PRIZES * (INDEX_LAG / timedelta(minutes=1) + 1) / 2 + 1)
        probe, tally = at_the_edge(0) | in_the_api(1, 1), {"read unit": TALLY_BYTES / READ_UNIT}
        return DAYS * dollars((DAY / 60, minute), (DAY / 60, probe), (tallies, tally))

    def _masters_screen(self) -> float:
        screens, visits = self.counts.screens, self.players / DAY
        me, page = screens["`/me`, idle"], screens["20 standings"]
        return DAYS * DAY * (personal(me, 2 * visits) + public(page, visits, "/standings"))

    def _home(self) -> float:
        def a_second(screen: Reading, visits: float) -> float:
            return personal(screen, visits * _requests_a_visit(screen), worded=True)

        screens, visits, rounds = self.counts.screens, self.players / DAY, SEASONS * PLAY_SECONDS
        in_rounds = rounds * a_second(screens["Home in a round"], EVENING * visits)
        return in_rounds + (DAYS * DAY - EVENING * rounds) * a_second(screens["Home, idle"], visits)

    def _engine(self) -> float:
        hours = tasks_for(round(self.audience)) * ENGINE_HOURS + TASKS * REHEARSALS * REHEARSAL_HOURS
        return SEASONS * dollars((hours, ENGINE_HOUR))

    def _sockets(self) -> float:
        game = sum(size + PACKET_BYTES for size in self.counts.table_messages)
        games = sum(stage.seats for stage in STAGES.values()) / STAGES[1].seats
        clock = (self.counts.time_message + PACKET_BYTES) * PLAY_SECONDS / TIME_EVERY_SECONDS
        spectator = {"engine GB": (games * game + clock) / GB, "socket-hour": PLAY_SECONDS / 3600}
        return SEASONS * dollars((self.audience, spectator))

    def _audience_requests(self) -> float:
        screens, files, crowd = self.counts.screens, self.counts.web_files, self.audience
        a_second = (
            public(screens["`/finals` in a round"], crowd / FINALS_EVERY, "/finals")
            + public(screens["`/announcement`"], crowd / ANNOUNCEMENT_EVERY, "/announcement", worded=True)
            + personal(screens["Home in a round"], crowd / ROUND_SECONDS, worded=True)
            + personal(screens["`/me` in a round"], crowd / ROUND_SECONDS + crowd / IDLE.total_seconds())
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
    large = Game(counts, options.players, options.audience)
    games = Game(counts, 0, 0), Game(counts, large.players / 100, large.audience / 100), large
    bills = [game.bill() for game in games]
    print("| A month |", *(f"{game.players:,.0f} players, {game.audience:,.0f} watching |" for game in games))
    for line in bills[0]:
        print(f"| {line} |", *(f"${bill[line]:,.2f} |" for bill in bills))
    print("| Total |", *(f"${sum(bill.values()):,.0f} |" for bill in bills))
    print("\n| Limit | Load | Size | Met at, daily players |")
    for limit, (load, size) in sorted(large.loads().items(), key=lambda each: -each[1][0] / each[1][1]):
        players = _players_at(limit, large)
        print(f"| {limit} | {load:,.0f} | {size:,} | {f'{round(players, -4):,.0f}' if players else ''} |")


if __name__ == "__main__":
    main()
