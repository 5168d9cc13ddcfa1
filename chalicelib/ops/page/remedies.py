"""For each health check, the runbook's first step and the actions that it names."""

REMEDIES: dict[str, tuple[str, str]] = {
    "OverdueSteps": (
        "Run what is due. If that fails, read the log of `advance`. A held weekend needs a new time.",
        "run-due reschedule postpone",
    ),
    "EngineMissing": ("Read the engine service's events in ECS. The round waits meanwhile.", ""),
    "RoundsWithoutHumans": (
        "Pause each table and check signing in. Replay the round once players can join.",
        "pause-table replay-round",
    ),
    "StalledTables": (
        "Resume a paused table. Restart one whose log keeps failing.",
        "resume-table restart-table",
    ),
    "FailedMail": (
        "Have the game send a good address, then resend. If many are unsent, look at SES.",
        "resend-mail extend-deadline",
    ),
    "UnpaidRewards": ("The game has stopped collecting. Tell its team. Nothing expires.", ""),
    "HeldPrizes": ("Decide the case. Lifting the flag does not release it.", "release-prize void-prize"),
    "FailingProbe": ("Try the address yourself. If only the probe fails, declare us up.", "declare-up"),
    "FailingFeed": ("Tell the game's team. If results may be missing, hold the standings.", "hold-standings"),
    "QueueBacklog": ("Read the log of `intake`. The standings wait until those messages are taken.", ""),
    "WaitingStandings": (
        "Ask the game's team whether everything has been sent. Release the standings only if it has.",
        "release-standings",
    ),
    "LateResults": (
        "Until the vote closes, correct the standings. Afterwards, reinstate whoever was left out.",
        "correct-standings reinstate",
    ),
    "FailedRehearsal": ("Real finals would fail at the same step. Fix it, then rehearse again.", "rehearse"),
}
