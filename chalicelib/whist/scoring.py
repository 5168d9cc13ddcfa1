"""What a deal is worth to one player."""

CONTRACT_POINTS = 5
STREAK_LENGTH = 5
STREAK_POINTS = 10


def deal_score(bid: int, tricks: int, server_played: bool = False) -> int:
    if tricks != bid:
        return -abs(tricks - bid)
    return 0 if server_played else CONTRACT_POINTS + bid


def streak_after(streak: int, score: int) -> tuple[int, int]:
    """The streak after a deal with this score, and the bonus that it brings.

    A streak counts made contracts up from zero and failed ones down. A score of zero is a contract
    that the server made, which ends either.
    """
    if score == 0:
        return 0, 0
    step = 1 if score > 0 else -1
    streak = streak + step if streak * step > 0 else step
    return (0, step * STREAK_POINTS) if abs(streak) == STREAK_LENGTH else (streak, 0)
