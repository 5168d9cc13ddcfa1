"""Four weeks of league prizes and Challenge days, and the standings that they make.

Read the files in this order:

1. The rules, which are pure functions: challenge.py and ranking.py. offline.py applies them to a file.
2. What is stored: each player's tally in tallies.py, and the game's own weekly rankings in game_rankings.py.
   A snapshot of the standings is in snapshot.py, row_file.py and row_lines.py, and published.py stores it.
3. How the standings are kept fresh: contenders.py, reranking.py and refresh.py.
4. How they become final: waiting.py says when, and seal.py makes later results late. service.py runs it all.
5. What readers get: listings.py for everyone, and own_standing.py for one player.
"""
