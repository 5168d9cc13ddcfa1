"""The screens that are only read: prizes, rules and past winners."""

from datetime import date
from typing import get_args

from chalicelib.api.screens.rulebook import rulebook
from chalicelib.core.aws.store import Put, document
from chalicelib.core.i18n.wording import Words
from chalicelib.core.prizes import prize_for
from chalicelib.core.settings import Rules
from chalicelib.tournament.finals.awards import Award, award_key
from chalicelib.tournament.finals.weekend import order_and_cut
from chalicelib.tournament.prizes.podiums import PODIUMS_KEY, Podiums, SeasonPodium
from chalicelib.tournament.qualifying import ranking


def test_the_prize_table_covers_all_18_places_in_the_reader_s_words(api):
    rows = api("GET", "/v1/prizes?lang=ru").json["prizes"]
    assert [row["places"] for row in rows] == ["1", "2", "3", "4–6", "7–8", "9–10", "11–18"]
    assert rows[0]["labels"] == {
        "bars": "2\xa0000 слитков",
        "coins": "25 млн монет",
        "vip_days": "7 VIP-дней",
        "coffee": "10 эспрессо",
        "keepsake": "Золотой якорь",
    }
    assert (
        api("GET", "/v1/prizes", headers={"Accept-Language": "bn"}).json["prizes"][0]["coins_short"]
        == "2.5 কো"
    )


def test_the_rules_give_the_season_s_own_numbers():
    usual, changed = (
        rulebook(3, 1, rules, Words("en")).model_dump_json()
        for rules in (Rules(), Rules(move_seconds=45, challenge_winning_sum=8, streak_bonuses=True))
    )
    for phrase in ("45 s for a move", "A sum of 8 or more", "Five made contracts"):
        assert phrase in changed
        assert phrase not in usual


def test_every_tie_break_has_its_words(api):
    codes = {
        *get_args(ranking.TieBreak),
        *get_args(order_and_cut.TieBreak),
        *get_args(order_and_cut.TableTieBreak),
    }
    assert api("GET", "/v1/rules").json["tie_breaks"].keys() == codes


def test_past_winners_come_a_page_at_a_time_latest_first(api, system):
    day, seasons = date(2026, 4, 5), (12, 10, 9, 3)
    podiums = [SeasonPodium(season=n, final_day=day, played_to_end=True, players=("ana",)) for n in seasons]
    won = {
        "player_id": "ana",
        "place": 1,
        "state": "awarded",
        "prize": prize_for(1, (), day, Rules(), day),
        "vip_weekdays": (),
    }
    system.store.write(
        Put(PODIUMS_KEY, document(Podiums(seasons=podiums))),
        *(Put(award_key(n, "ana"), document(Award(season=n, **won))) for n in seasons),
    )
    first = api("GET", "/v1/winners?limit=2").json
    second = api("GET", f"/v1/winners?limit=2&cursor={first['next']}").json
    assert tuple(each["season"] for each in first["winners"] + second["winners"]) == seasons
    assert second["next"] is None
    assert api("GET", "/v1/winners?cursor=soon").status == 400
