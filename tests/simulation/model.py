"""The qualifying rules again, as plainly as they can be said, sharing no code with the product."""

from collections import Counter, defaultdict
from datetime import timedelta

from chalicelib.core.calendar import day_of

SCALE = (100, 85, 72, 62, 54, 48, 43, 38, 34, 30, 26, 23, 20, 17, 14, 11, 8, 6, 4, 2)


def unvoided(events):
    voided = {event["target_id"] for event in events if event["type"] == "void"}
    return sorted((e for e in events if e["id"] not in voided), key=lambda e: (e["at"], e["id"]))


def flagged(events, player, at):
    own = [
        e for e in events if e["player_id"] == player and e["type"] in ("flag", "unflag") and e["at"] <= at
    ]
    return bool(own) and own[-1]["type"] == "flag"


def challenge_wins(events):
    """By player and day, when it was won. The simulated game sends one entry and three games a day."""
    games = defaultdict(list)
    for event in events:
        if event["type"] == "challenge_game":
            games[event["player_id"], day_of(event["at"])].append(event)
    return {
        (player, day): played[-1]["at"]
        for (player, day), played in games.items()
        if len(played) == 3 and sum(max(0, 4 - game["place"]) for game in played) >= 7
        if not flagged(events, player, played[-1]["at"])
    }


def standings(events, rankings, calendar, season):
    """Rows of player, points, best week, Challenge days and coins, in order."""
    events = unvoided(events)
    points, best, days, coins, reached = Counter(), Counter(), Counter(), Counter(), defaultdict(list)
    for week in (1, 2, 3, 4):
        start, end = calendar.week_start(season, week), calendar.week_end(season, week)
        won, last = Counter(), {}
        for prize in (e for e in events if e["type"] == "league_prize" and start <= e["at"] < end):
            won[prize["player_id"]] += prize["coins"]
            last[prize["player_id"]] = prize["at"]
        order = sorted(won, key=lambda p: (-won[p], last[p], p))
        if ranking := rankings.get((season, week)):
            order = [row["player_id"] for row in ranking["ranking"]]
            for row in ranking["ranking"]:
                won[row["player_id"]], last[row["player_id"]] = row["coins"], min(ranking["as_of"], end)
        coins += won
        ranked = [player for player in order if not flagged(events, player, end - timedelta.resolution)]
        for player, earned in zip(ranked, SCALE, strict=False):
            points[player] += earned
            best[player] = max(best[player], earned)
            reached[player].append(last[player])
    for (player, day), at in challenge_wins(events).items():
        if calendar.week_of(day)[0] == season:
            points[player] += 20
            days[player] += 1
            reached[player].append(at)
    listed = [p for p in points if not flagged(events, p, calendar.invitations_at(season, 10))]
    listed.sort(key=lambda p: (-points[p], -best[p], -days[p], -coins[p], max(reached[p]), p))
    return [(p, points[p], best[p], days[p], coins[p]) for p in listed]


def voted_hour(votes):
    (hour, most), (_, second) = (Counter(dict.fromkeys((17, 18, 19), 1)) + Counter(votes)).most_common(2)
    return hour if most > second else 18
