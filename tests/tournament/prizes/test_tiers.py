from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chalicelib.core.prizes import prize_for
from chalicelib.core.settings import Rules

SUNDAY = date(2026, 4, 5)
DAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"]


@pytest.mark.parametrize(
    ("places", "expected"),
    [
        ([1], (2000, 25_000_000, 7, 10, "espresso", "anchor")),
        ([2], (1200, 15_000_000, 5, 6, "espresso", "anchor")),
        ([3], (800, 10_000_000, 3, 4, "espresso", "anchor")),
        ([4, 5, 6], (400, 5_000_000, 2, 3, "americano", "ship")),
        ([7, 8], (200, 2_000_000, 1, 2, "cappuccino", "compass")),
        ([9, 10], (150, 2_000_000, 1, 2, "cappuccino", "compass")),
        (range(11, 19), (100, 2_000_000, 1, 2, "cappuccino", "compass")),
    ],
)
def test_each_place_wins_what_the_rules_publish(places, expected):
    for p in (prize_for(place, (), SUNDAY, Rules(), SUNDAY) for place in places):
        assert (p.bars, p.coins, len(p.vip_dates), p.coffee.count, p.coffee.kind, p.keepsake) == expected


@given(st.integers(1, 18), st.lists(st.sampled_from(DAYS), min_size=2, max_size=2, unique=True))
def test_vip_days_are_the_first_from_monday_that_are_not_the_players_own(place, own):
    fortnight = [SUNDAY + timedelta(days=ahead) for ahead in range(1, 15)]
    free = [day for day in fortnight if f"{day:%a}".lower() not in own]
    dates = prize_for(place, own, SUNDAY, Rules(), SUNDAY).vip_dates
    assert list(dates) == free[: len(dates)]


@pytest.mark.parametrize(("granted", "first"), [(1, 6), (5, 6), (6, 6), (7, 13), (12, 13), (13, 20)])
def test_vip_days_start_on_the_next_monday_if_the_finals_own_is_over(granted, first):
    assert prize_for(18, (), SUNDAY, Rules(), date(2026, 4, granted)).vip_dates == (date(2026, 4, first),)
