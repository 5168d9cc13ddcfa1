"""Real threads on the stored roster, on both emulators."""

import copy
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from threading import Barrier, local

import pytest
from botocore.exceptions import ReadTimeoutError

from chalicelib.core.errors import NotNow
from chalicelib.core.unit_of_work import transact
from chalicelib.tournament.emails.service import deliver
from chalicelib.tournament.finals import service
from tests.support import operator
from tests.support.roster_week import NEXT_SATURDAY, SEASON, SECOND, at, players

WRITES = ("PutItem", "TransactWriteItems")


@pytest.fixture(params=["ministack", "moto"])
def dynamodb(request):
    return request.param


def at_once(week, *actions, last=None):
    """Every action decides before any writes, and action `last` writes when the rest are done."""
    decided, own, futures = Barrier(len(actions), timeout=60), local(), []

    def hold_first_write(call, perform):
        if call.operation in WRITES and (index := vars(own).pop("index", None)) is not None:
            decided.wait()
            if index == last:
                for other in futures[:index] + futures[index + 1 :]:
                    other.exception()
        return perform()

    def run(index, action):
        started.wait()
        own.index = index
        try:
            return action()
        except NotNow as refusal:
            return refusal

    started = Barrier(len(actions) + 1, timeout=60)
    week.account.emulators.interceptors.append(hold_first_write)
    with ThreadPoolExecutor(len(actions)) as pool:
        futures += [pool.submit(run, index, action) for index, action in enumerate(actions)]
        started.wait()
        return [future.result() for future in futures]


def with_clock_at(week, moment):
    """Another function's view: no two machines' clocks agree."""
    system = copy.copy(week.system)
    system.now = lambda: moment
    return system


def test_18_confirmations_at_once_all_succeed(week):
    seats = at_once(week, *(partial(week.confirm, p, hour=17 + int(p[1:]) % 3) for p in players(1, 18)))
    assert [seat.state for seat in seats] == ["confirmed"] * 18
    assert week.roster.votes == {17: 6, 18: 6, 19: 6}


@pytest.mark.parametrize("last", [0, 1])
def test_an_acceptance_against_an_expiry_has_one_winner(offering, last):
    accept = partial(
        transact, with_clock_at(offering, at("thu", 10) - SECOND), service.confirm, SEASON, "p19", None
    )
    expire = partial(service.advance, with_clock_at(offering, at("thu", 10)), SEASON)
    reply, _ = at_once(offering, accept, expire, last=last)
    assert isinstance(reply, NotNow) == (last == 0)
    assert offering.roster.claim_of("p19").state == ("expired" if last == 0 else "confirmed")
    assert offering.holding("offered") == (["p21", "p22"] if last == 0 else ["p21"])


@pytest.mark.parametrize("last", [0, 1])
def test_an_operator_against_the_lock_has_one_winner(offering, last):
    postpone = partial(
        operator.postpone, with_clock_at(offering, at("sat", 12) - SECOND), SEASON, NEXT_SATURDAY
    )
    lock = partial(service.advance, with_clock_at(offering, at("sat", 12)), SEASON)
    reply, _ = at_once(offering, postpone, lock, last=last)
    assert (reply["outcome"], offering.roster.saturday) == ("done", NEXT_SATURDAY)
    assert offering.roster.locked == (last == 0), "if the lock wins, the weekend is moved with its roster"


@pytest.mark.parametrize("dynamodb", ["ministack"])
def test_four_senders_at_once_send_each_mail_once(season):
    season.wake(at("mon", 10), mail=False)
    at_once(season, *[partial(deliver, season.system)] * 4)
    assert season.mailed("invitation") == players(1, 18)
    assert season.wake().roster.untold == []


def test_a_decline_that_times_out_after_it_is_applied_frees_one_seat(offering):
    lost = []

    def lose_first_answer(call, perform):
        reply = perform()
        if call.operation in WRITES and not lost:
            lost.append(call)
            raise ReadTimeoutError(endpoint_url="dynamodb")
        return reply

    offering.account.emulators.interceptors.append(lose_first_answer)
    assert offering.decline("p19").state == "declined"
    assert lost
    assert offering.wake().mailed("offer") == ["p19", "p20", "p21"]
