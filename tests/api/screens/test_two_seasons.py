"""One player is in two seasons' finals at once, because the first were put on hold."""

from tests.support.operator import hold
from tests.support.weekends import Masters, deployment, short_games


def test_a_season_on_hold_hides_neither_the_next_vote_nor_the_next_table():
    with short_games(), deployment() as masters:
        runtime, later = masters.runtime, Masters(masters.runtime, season=4)

        def card():
            return runtime.request("GET", "/v1/me", player="p01").json["seat"]

        masters.invite(1).run_to(0, 13)
        hold(masters.system, 3)
        masters.clock.move_to(later.at(-6, 20))
        later.send({"id": "won-again", "type": "challenge_win", "player_id": "p01"})
        later.run_to(-5, 12)
        for hour in (18, 19):
            [choice] = [each for each in card()["choices"] if each["body"] == {"hour": hour}]
            runtime.request(choice["method"], choice["path"], choice["body"], player="p01")
            assert (card()["season"], card()["vote"]) == (4, hour)
        assert "Season 3: The finals are waiting for a new date" in card()["notes"]

        later.run_to(0, 19, 1)
        assert card()["your_table"]["season"] == 4
        assert runtime.request("GET", "/v1/home", player="p01").json["your_table"] == card()["your_table"]
        later.run_to(2)
        assert (card()["season"], card()["phase"]) == (3, "on_hold")
        assert "Season 4: You won the Masters!" in card()["notes"]
