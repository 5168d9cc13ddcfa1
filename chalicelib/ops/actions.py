"""Every action by name, and a ready test event for each."""

from typing import Any

from chalicelib.ops import changes, reports

ACTIONS: dict[str, type[changes.Change] | type[reports.Report]] = {
    "status": reports.Status,
    "run-due": changes.RunDue,
    "declare-up": changes.DeclareUp,
    "flag": changes.Flag,
    "unflag": changes.Unflag,
    "void": changes.Void,
    "extend-deadline": changes.ExtendDeadline,
    "withdraw": changes.Withdraw,
    "resend-mail": changes.ResendMail,
    "pause-table": changes.PauseTable,
    "resume-table": changes.ResumeTable,
    "restart-table": changes.RestartTable,
    "replay-round": changes.ReplayRound,
    "postpone": changes.Postpone,
    "cancel": changes.Cancel,
    "abandon": changes.Abandon,
    "release-prize": changes.ReleasePrize,
    "void-prize": changes.VoidPrize,
    "export-standings": reports.ExportStandings,
    "export-results": reports.ExportResults,
}
EXAMPLES: dict[str, dict[str, Any]] = {
    name: {"action": name, **action.example}
    | ({"reason": "Say why here", "confirm": False} if issubclass(action, changes.Change) else {})
    for name, action in ACTIONS.items()
}
