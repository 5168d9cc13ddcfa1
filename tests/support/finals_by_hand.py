"""A second, plain reading of the weekend's rules, which shares no code with the first."""

from itertools import combinations

GO_ON = {1: 18, 2: 10, 3: 8, 4: 6}


def points(player, history):
    return sum(table[::-1].index(player) for tables in history for table in tables if player in table)


def beats(a, b, entrants, history):
    def firsts(player):
        return [table[0] for tables in history for table in tables].count(player)

    def latest(player):
        return sum(table.index(player) for tables in history[-1:] for table in tables if player in table)

    if points(a, history) != points(b, history):
        return points(a, history) > points(b, history)
    if firsts(a) != firsts(b):
        return firsts(a) > firsts(b)
    if latest(a) != latest(b):
        return latest(a) < latest(b)
    ids = [entrant.player_id for entrant in entrants]
    return ids.index(a) < ids.index(b)


def weekend_order(players, entrants, history):
    return sorted(players, key=lambda a: sum(beats(b, a, entrants, history) for b in players))


def humans_then_bots(players):
    return [p for p in players if not p.startswith("bot:")] + [p for p in players if p.startswith("bot:")]


def final_order(entrants, history):
    """Those still in come first."""
    field, out = [entrant.player_id for entrant in entrants], []
    for number in range(1, min(len(history), 4) + 1):
        ranked = humans_then_bots(weekend_order(field, entrants, history[:number]))
        field, out = ranked[: GO_ON[number]], ranked[GO_ON[number] :] + out
    return (humans_then_bots(history[4][0]) if len(history) == 5 else field) + out


def cost_of_split(first, second, entrants, history):
    order = weekend_order([*first, *second], entrants, history)
    pairs = [*combinations(first, 2), *combinations(second, 2)]
    return (
        abs(sum(points(p, history) for p in first) - sum(points(p, history) for p in second)),
        abs(sum(order.index(p) + 1 for p in first) - sum(order.index(p) + 1 for p in second)),
        sum(any(a in table and b in table for tables in history for table in tables) for a, b in pairs),
    )
