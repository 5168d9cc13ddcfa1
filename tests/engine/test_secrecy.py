"""Two tables with the same moves and different unplayed cards must look, and keep time, the same."""

from itertools import count
from random import Random

from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.shuffles import shuffle_deal
from chalicelib.engine.messages import MessageBuilder
from chalicelib.tables.table import Table
from chalicelib.tables.views import table_view
from chalicelib.whist.cards import FACE_DOWN, Dealt, deck
from chalicelib.whist.deal import IllegalMove
from tests.support.table_scene import Scene, next_due


def play_at_random(kinds, moves, rng, **cards):
    """Players mostly bid for themselves and often let a card time out: that is when a hand could show."""
    humans = [seat for seat, kind in enumerate(kinds) if kind == "h"]
    scene = Scene(kinds, here=humans, **cards)
    while len(scene.table.moves) < moves:
        table = scene.table
        connected = table.playing and table.presence[table.game.turn].connection
        if rng.random() < 0.1:
            seat = rng.choice(humans)
            (scene.leave if table.presence[seat].connection else scene.join)(seat)
        elif connected and rng.random() < (0.9 if scene.view.phase == "bidding" else 0.4):
            scene.move()
        else:
            scene.wait((next_due(table, "a").at - scene.now).total_seconds())
    return scene


def replay(scene, kinds, deals=None, **shuffle):
    """The same entries over other cards, or None if a move made rules those cards out."""
    twin = Scene(kinds, deals=deals, **shuffle)
    try:
        for table in scene.log[1:]:
            twin.add(table.last)
    except IllegalMove:
        return None
    return twin


def with_other_cards(scene, kinds, viewer, rng):
    """Deal the later deals anew, and swap unplayed cards among the other hands and the stock."""
    game, players = scene.table.game, len(kinds)
    now = len(game.finished)
    deals = list(scene.table.opening.deals)
    deals[now + 1 :] = [shuffle_deal(players, len(deal.hands[0]), rng) for deal in deals[now + 1 :]]
    twin = replay(scene, kinds, deals)
    known = {deals[now].turn_up, *game.view(viewer).hand, *(played.move for played in game.moves)}
    unknown = [card for card in deck(players) if card not in known]
    for _ in range(20 if len(unknown) > 1 else 0):
        a, b = rng.sample(unknown, 2)
        hands, turn_up = twin.table.opening.deals[now]
        swapped = tuple(tuple({a: b, b: a}.get(card, card) for card in hand) for hand in hands)
        twin = replay(scene, kinds, [*deals[:now], Dealt(swapped, turn_up), *deals[now + 1 :]]) or twin
    return twin


def all_that_is_seen(scene, viewer):
    feed = MessageBuilder()
    snapshots = [feed.messages([table], None, viewer) for table in scene.log]
    return snapshots, feed.messages(scene.log, 0, viewer), [next_due(table, "a") for table in scene.log]


@settings(max_examples=60)
@given(
    kinds=st.sampled_from(["hhhh", "hhhbb", "hhhhhb"]),
    sizes=st.sampled_from([(8,), (7,), (5,), (2, 6)]),
    moves=st.integers(8, 28),
    viewer=st.sampled_from([None, 0, 2]),
    seed=st.integers(),
)
def test_what_a_viewer_is_sent_and_when_never_depends_on_cards_they_may_not_know(
    kinds, sizes, moves, viewer, seed
):
    rng = Random(seed)
    deals = [shuffle_deal(len(kinds), size, rng) for size in (*sizes, 8, 8)]
    scene = play_at_random(kinds, moves, rng, deals=deals)
    twin = with_other_cards(scene, kinds, viewer, rng)
    assert twin.table.opening.deals != scene.table.opening.deals
    assert all_that_is_seen(twin, viewer) == all_that_is_seen(scene, viewer)


@settings(max_examples=15)
@given(moves=st.integers(1, 7), seed=st.integers())
def test_two_secrets_that_allow_the_same_moves_differ_to_a_spectator_only_in_their_commitments(moves, seed):
    rng = Random(seed)
    scene = play_at_random("hhhh", moves, rng, secret=rng.randbytes(32), sizes=(8,))
    twins = (replay(scene, "hhhh", secret=rng.randbytes(32), sizes=(8,)) for _ in count())
    twin = next(filter(None, twins))
    assert twin.table.game.dealt != scene.table.game.dealt
    seen, seen_too = (str(all_that_is_seen(each, None)) for each in (scene, twin))
    assert seen_too.replace(twin.table.opening.commitment, scene.table.opening.commitment) == seen


@settings(max_examples=20)
@given(kinds=st.sampled_from(["hhhh", "hhhbb", "hhhhhb"]), seed=st.integers())
def test_one_without_the_secret_follows_the_same_table_and_learns_each_hand_only_at_its_end(kinds, seed):
    rng, sizes = Random(seed), (3, 8, 2)
    scene = play_at_random(kinds, len(kinds) * 16, rng, secret=rng.randbytes(32), sizes=sizes)
    blind = Table.open(scene.table.opening)
    for table in scene.log[1:]:
        blind = blind.after(table.last)
        unturned = {} if table.game.moves else {"turn_up": None, "trump": None}
        assert table_view(blind) == table_view(table).replace(**unturned)
        assert (blind.game.board, next_due(blind, "a")) == (table.game.board, next_due(table, "a"))
        assert {card for hand in blind.game.deal.hands for card in hand} <= {FACE_DOWN}
    assert blind.game == scene.table.game


def test_a_table_shows_no_card_and_no_secret_when_it_is_logged():
    assert not any(f"'{card}'" in repr(Scene().table) for card in deck(4))
    assert "hush" not in repr(Scene(secret=b"hush", sizes=(8,)).table)
