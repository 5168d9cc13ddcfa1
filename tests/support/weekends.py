"""Brings a local system to its finals, and reads what a weekend leaves behind."""

import json
from contextlib import closing, contextmanager
from datetime import date, timedelta
from unittest.mock import patch

from chalicelib.core.aws.store import save
from chalicelib.core.calendar import bucharest
from chalicelib.core.seasons import calendar_of, first_season, fix_settings
from chalicelib.local.account import Account
from chalicelib.local.clock import Clock
from chalicelib.local.runtime import Runtime
from chalicelib.tournament.emails.service import deliver
from chalicelib.tournament.finals import service as finals
from chalicelib.tournament.finals.roster.model import Claim, Roster
from chalicelib.tournament.finals.store import load_weekend, roster_key
from chalicelib.tournament.qualifying import seal, tallies
from chalicelib.tournament.record.reading import parse_record
from chalicelib.tournament.record.verify import verify
from chalicelib.tournament.workflow.engine_scaling import scale_engine
from chalicelib.tournament.workflow.service import advance

PLAYERS = [f"p{number:02}" for number in range(1, 19)]


class Masters:
    def __init__(self, runtime, season=3):
        self.season = season
        self.runtime, self.system, self.clock = runtime, runtime.system, runtime.clock
        self.calendar = calendar_of(self.system)
        self.saturday = self.calendar.saturday(self.season)

    def at(self, day, hour=0, minutes=0):
        """`day` counts from the finals' Saturday."""
        return bucharest(self.saturday + timedelta(days=day), hour) + timedelta(minutes=minutes)

    def run_to(self, day, hour=0, minutes=0):
        self.runtime.run_until(self.at(day, hour, minutes))
        return self.weekend

    def send(self, *events):
        stamped = [{"at": self.clock.now().isoformat(), **event} for event in events]
        reply = self.runtime.request("POST", "/v1/events", {"events": stamped}, host=True)
        assert {result["status"] for result in reply.json["results"]} == {"accepted"}

    def sign_up(self, players):
        profile = {"type": "player", "vip_weekdays": ["mon", "wed"]}
        self.send(
            *(
                profile
                | {
                    "id": f"who-{self.season}-{id_}",
                    "player_id": id_,
                    "name": f"Name {id_}",
                    "email": f"{id_}@example.com",
                }
                for id_ in players
            )
        )

    def invite(self, humans):
        """So many qualify, in the order of their ids, and confirm for 18:00. With 0, one never answers."""
        self.clock.move_to(self.at(-6, 20))
        self.sign_up(PLAYERS[: humans or 1])
        for number, player in enumerate(PLAYERS[: humans or 1]):
            self.send(
                {"id": f"won-{player}", "type": "league_prize", "player_id": player, "coins": 100 - number}
            )
        self.run_to(-5, 10)
        for player in PLAYERS[:humans]:
            reply = self.runtime.request(
                "PUT", f"/v1/seasons/{self.season}/seat", {"hour": 18}, player=player
            )
            assert reply.status == 200
        return self

    def lock(self, humans):
        """Skips to a locked roster. Later runs of `advance` leave out qualifying, which has no work."""
        self.runtime.invoke = self._invoke_for_the_weekend
        self.clock.move_to(self.at(0, 12))
        self.sign_up(PLAYERS[:humans])
        now = self.clock.now()
        claims = [
            Claim(player_id=player, place=place, state="confirmed", since=now)
            for place, player in enumerate(PLAYERS[:humans], 1)
        ]
        roster = Roster(
            season=self.season,
            saturday=self.saturday,
            claims=claims,
            vote_closes_at=self.calendar.vote_closes_at(self.season),
            least_notice=timedelta(hours=12),
            hour=18,
            locked_at=now,
        )
        self.system.store.write(save(roster_key(self.season), roster, None))
        self.run_to(0, 12)
        return self

    def _invoke_for_the_weekend(self, handler, event):
        if handler != "advance":
            return Runtime.invoke(self.runtime, handler, event)
        finals.advance(self.system, self.season)
        advance(self.system, self.season)
        scale_engine(self.system)
        return deliver(self.system)

    @property
    def weekend(self):
        return load_weekend(self.system, self.season)

    def get(self, what):
        return self.runtime.request("GET", f"/v1/seasons/{self.season}/{what}")

    def verified_record(self):
        record = self.get("record").json
        verify(parse_record(json.dumps(record).encode()))
        return record

    def rewards(self):
        listed = self.runtime.request("GET", "/v1/rewards", host=True).json["rewards"]
        return sorted(listed, key=lambda reward: reward["player_id"])

    def executions(self):
        client = self.system.client("stepfunctions")
        listed = client.list_executions(stateMachineArn=self.system.settings.state_machine_arn)["executions"]
        return [execution["status"] for execution in sorted(listed, key=lambda execution: execution["name"])]

    def engine_tasks(self):
        settings = self.system.settings
        described = self.system.client("ecs").describe_services(
            cluster=settings.engine_cluster, services=[settings.engine_service]
        )
        return described["services"][0]["desiredCount"]

    def watch(self, operation, see):
        """Shows `see` the request of each such AWS call, before it is made. It may raise."""

        def intercept(call, perform):
            if call.operation == operation:
                see(call)
            return perform()

        self.runtime.account.emulators.interceptors.append(intercept)

    def notices(self):
        """A list that fills with the notices published from now on."""
        seen = []
        self.watch(
            "PutEvents",
            lambda call: seen.extend(
                {"kind": entry["DetailType"], "at": self.clock.now(), **json.loads(entry["Detail"])}
                for entry in call.json["Entries"]
            ),
        )
        return seen


@contextmanager
def deployment(first_monday=date(2026, 1, 5), **options):
    """One that began in season 3's last week."""
    clock = Clock(bucharest(first_monday + timedelta(weeks=11)))
    with few_shards(), closing(Account(clock, first_monday=first_monday, **options)) as account:
        fix_settings(account.system, first_season(account.system))
        with closing(Runtime(account)) as runtime:
            yield Masters(runtime)


@contextmanager
def few_shards():
    """Every sweep reads each partition of tallies, which is most of its time when there are few players."""
    with patch.object(tallies, "SHARDS", 2), patch.object(seal, "SHARDS", 2):
        yield


@contextmanager
def short_games(sizes=(8,)):
    """For tests of what happens round the tables and not at them: a game has deals of these sizes."""
    with (
        patch("chalicelib.whist.cards.DEAL_SIZES", sizes),
        patch("chalicelib.tournament.record.replay.DEAL_SIZES", sizes),
    ):
        yield
