"""How the game's servers collect rewards."""

from chalicelib.api.routing import Call, Paging, Routes
from chalicelib.core.errors import BAD_CURSOR
from chalicelib.core.values import Value
from chalicelib.tournament.outbox.rewards import NO_SUCH_REWARD, Reward, acknowledge, page_of_unpaid

routes = Routes(__name__, tag="outbox")


class RewardPage(Value):
    rewards: list[Reward]
    next: str | None
    """The cursor of the next page, or null after the last."""


class Acknowledgement(Value):
    id: str
    acknowledged: bool


@routes.add("GET /v1/rewards", who="host", refusals=(BAD_CURSOR,))
def list_rewards(call: Call, query: Paging) -> RewardPage:
    """The prizes and Challenge draws not yet acknowledged."""
    rewards, cursor = page_of_unpaid(call.system, query.limit, query.cursor)
    return RewardPage(rewards=rewards, next=cursor)


@routes.add("POST /v1/rewards/{id}/ack", who="host", refusals=(NO_SUCH_REWARD,))
def acknowledge_reward(call: Call, id: str) -> Acknowledgement:
    """Say that the game has paid a reward, so that it is never listed again. Safe to repeat."""
    acknowledge(call.system, id)
    return Acknowledgement(id=id, acknowledged=True)
