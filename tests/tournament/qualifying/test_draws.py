from chalicelib.tournament.outbox.rewards import acknowledge, page_of_unpaid
from chalicelib.tournament.qualifying import draws, service
from tests.support.events import challenge, day, event, void, win
from tests.support.stored_standings import just_before, on_both_emulators, send

WON = (1, 1, 1)


def owed(system):
    service.advance(system, 3)
    return sorted((reward.player_id, str(reward.day)) for reward in page_of_unpaid(system, 100)[0])


@on_both_emulators
def test_a_draw_is_issued_once_its_day_is_over(system, clock, monkeypatch):
    monkeypatch.setattr(draws, "BATCH", 1)
    clock.move_to(day(0, 23, 59))
    send(system, *challenge("a", day(0), WON), *challenge("b", day(0), WON))
    assert owed(system) == []
    clock.move_to(day(1, 0))
    assert owed(system) == [("a", "2026-03-02"), ("b", "2026-03-02")]


def test_a_day_won_after_midnight_still_has_its_draw(system, clock):
    clock.move_to(day(1, 1))
    assert owed(system) == []
    send(system, *challenge("a", day(0, 23, 45), WON, day="2026-03-02"))
    assert owed(system) == [("a", "2026-03-02")]


def test_no_draw_for_a_loss_a_reported_win_a_flagged_win_or_history(system, clock):
    clock.move_to(day(2, 0))
    send(system, *challenge("lost", day(1), (2, 2, 2)), win("reported", day(1)))
    send(system, *challenge("flagged", day(1), WON), event("flag", "flagged", day(1, 0)))
    send(system, *challenge("history", day(0), WON))
    assert owed(system) == []


def test_a_void_that_beats_the_issue_stops_that_draw_alone(account, system, clock):
    clock.move_to(day(1, 0))
    events = challenge("a", day(0), WON)
    send(system, *events, *challenge("b", day(0), WON))
    with just_before(account, "TransactWriteItems", lambda: send(system, void(events[1]))):
        assert owed(system) == [("b", "2026-03-02")]


def test_a_draw_is_never_recalled_nor_issued_twice(system, clock):
    clock.move_to(day(1, 0))
    events = challenge("a", day(0), WON)
    send(system, *events)
    issued = owed(system)
    send(system, void(events[1]))
    assert owed(system) == issued == [("a", "2026-03-02")]
    acknowledge(system, page_of_unpaid(system, 1)[0][0].id)
    send(system, event("challenge_game", "a", day(0, 14), place=1))
    assert owed(system) == []


def test_a_day_for_which_the_game_sends_its_own_win_too_has_no_draw_from_us(system, clock):
    clock.move_to(day(0, 23))
    mistake = win("voided", day(0, 13))
    send(system, win("before", day(0, 13)), mistake)
    send(
        system, *(each for player in ("before", "after", "voided") for each in challenge(player, day(0), WON))
    )
    send(system, win("after", day(0, 13)), void(mistake))
    clock.move_to(day(1, 0))
    assert owed(system) == [("voided", "2026-03-02")]
