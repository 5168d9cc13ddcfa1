"""Every action by name, and a ready test event for each."""

from typing import Any

from chalicelib.ops import (
    event_changes,
    exports,
    look_ups,
    season_changes,
    service_changes,
    standings_changes,
)
from chalicelib.ops.base import Change, Report
from chalicelib.ops.players import Find
from chalicelib.ops.rehearsing import Rehearse
from chalicelib.ops.status import Status
from chalicelib.ops.timeline import TableTimeline

ACTIONS: dict[str, type[Change] | type[Report]] = {
    "status": Status,
    "find": Find,
    "player": look_ups.PlayerLookUp,
    "event": look_ups.EventLookUp,
    "table": TableTimeline,
    "flags": look_ups.StandingFlags,
    "roster": look_ups.RosterLookUp,
    "run-due": service_changes.RunDue,
    "rehearse": Rehearse,
    "declare-up": service_changes.DeclareUp,
    "announce": service_changes.Announce,
    "flag": event_changes.Flag,
    "unflag": event_changes.Unflag,
    "void": event_changes.Void,
    "hold-standings": standings_changes.HoldStandings,
    "release-standings": standings_changes.ReleaseStandings,
    "correct-standings": standings_changes.CorrectStandings,
    "extend-deadline": season_changes.ExtendDeadline,
    "withdraw": season_changes.Withdraw,
    "reinstate": season_changes.Reinstate,
    "disqualify": season_changes.Disqualify,
    "resend-mail": service_changes.ResendMail,
    "pause-table": service_changes.PauseTable,
    "resume-table": service_changes.ResumeTable,
    "restart-table": season_changes.RestartTable,
    "replay-round": season_changes.ReplayRound,
    "hold": season_changes.Hold,
    "reschedule": season_changes.Reschedule,
    "postpone": season_changes.Postpone,
    "cancel": season_changes.Cancel,
    "abandon": season_changes.Abandon,
    "release-prize": season_changes.ReleasePrize,
    "void-prize": season_changes.VoidPrize,
    "export-standings": exports.ExportStandings,
    "export-results": exports.ExportResults,
}
EXAMPLES: dict[str, dict[str, Any]] = {
    name: {"action": name, **action.example}
    | ({"reason": "Say why here", "confirm": False} if issubclass(action, Change) else {})
    for name, action in ACTIONS.items()
}
