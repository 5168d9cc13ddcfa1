import json
import re
from datetime import timedelta
from pathlib import Path
from typing import get_args

from chalicelib.local.loopback import HttpReply
from chalicelib.tournament.outbox import notices, rewards
from chalicelib.tournament.outbox.notices import Notice, TableOpens, owe_notice, publish_notices

DOCS = (Path(__file__).parents[3] / "docs" / "game-servers.md").read_text(encoding="utf-8")


def bus(account, refusing=()):
    """The entries that EventBridge takes. It refuses each of `refusing` once, inside a reply of 200."""
    taken, refusing = [], set(refusing)

    def put_events(call, perform):
        if call.operation != "PutEvents":
            return perform()
        assert len(call.json["Entries"]) <= 10
        outcomes = []
        for entry in call.json["Entries"]:
            player = json.loads(entry["Detail"])["player_id"]
            outcomes.append({"ErrorCode": "ThrottlingException"} if player in refusing else {"EventId": "e"})
            taken.extend([] if player in refusing else [entry])
            refusing.discard(player)
        return HttpReply(200, {}, json.dumps({"Entries": outcomes}).encode())

    account.emulators.interceptors.append(put_events)
    return taken


def owe(system, player, until=None):
    system.store.write(owe_notice(TableOpens(player_id=player, season=3, round=1, table_id="t"), until))


def test_each_notice_goes_once_and_a_refused_entry_goes_again(account, system):
    taken = bus(account, refusing=["p3"])
    for number in range(12):
        owe(system, f"p{number}")
    counts = [publish_notices(system) or len(taken) for _ in range(3)]
    assert counts == [11, 12, 12]
    assert (taken[-1]["Source"], taken[-1]["DetailType"]) == ("whist.masters", "table_opens")
    assert json.loads(taken[-1]["Detail"]).keys() == TableOpens.model_fields.keys()


def test_a_notice_past_its_time_is_dropped(account, system, clock):
    taken = bus(account)
    owe(system, "p1", until=clock.now() + timedelta(minutes=1))
    clock.move_to(clock.now() + timedelta(minutes=1))
    publish_notices(system)
    assert (taken, list(system.store.query(notices.QUEUE))) == ([], [])


def test_the_guide_names_every_type_of_notice():
    documented = re.findall(r"^\| `(\w+)` \|", DOCS.split("\n## Notices")[1].split("\n## ")[0], re.MULTILINE)
    types = [name for model in get_args(Notice) for name in get_args(model.model_fields["type"].annotation)]
    assert sorted(name for name in documented if name != "type") == sorted(types)


def test_the_documented_rewards_are_what_the_ledger_gives():
    page = json.loads(re.search(r"```json\n(.*?)```", DOCS, re.DOTALL)[1])
    prize, draw = page["rewards"]
    real_prize, real_draw = rewards.MastersPrize(**prize), rewards.ChallengeDraw(**draw)
    assert prize == rewards.masters_prize(3, "p7", real_prize.prize, real_prize.owed_at).model_dump(
        mode="json"
    )
    assert draw == rewards.challenge_draw(real_draw.day, "p9", real_draw.owed_at).model_dump(mode="json")
