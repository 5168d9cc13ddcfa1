"""Every schedule, defined once for the stack and for local runs. Each only starts a sweep."""

from datetime import UTC, datetime, timedelta
from typing import Any

from chalicelib.core.calendar import BUCHAREST, LOCK_HOUR, VOTE_CLOSES_HOUR
from chalicelib.core.settings import Rules, Settings

TIME_ZONE = BUCHAREST.key


def standing_schedules(rules: Rules) -> dict[str, str]:
    """Return expressions in `TIME_ZONE`. Cron cannot say "every fourth week", so they fire every week."""
    return {
        "day-close": "cron(0 0 ? * TUE,WED,THU,FRI,SAT,SUN *)",
        "week-close": "cron(0 0 ? * MON *)",
        "invitations": f"cron(0 {rules.invitation_hour} ? * MON *)",
        "vote-close": f"cron(0 {VOTE_CLOSES_HOUR} ? * WED *)",
        "lock": f"cron(0 {LOCK_HOUR} ? * SAT *)",
        "sweep": "rate(1 minute)",
    }


def wake_at(scheduler: Any, settings: Settings, when: datetime) -> None:
    """Schedule one sweep. The schedule is named for its second, so asking again is harmless."""
    # In UTC, because a Bucharest wall time happens twice when the clocks go back.
    second = (when + timedelta(microseconds=999_999)).astimezone(UTC)
    try:
        scheduler.create_schedule(
            Name=f"wake-{second:%Y%m%dT%H%M%SZ}",
            GroupName=settings.schedule_group,
            ScheduleExpression=f"at({second:%Y-%m-%dT%H:%M:%S})",
            ScheduleExpressionTimezone="UTC",
            FlexibleTimeWindow={"Mode": "OFF"},
            ActionAfterCompletion="DELETE",
            Target={"Arn": settings.advance_function_arn, "RoleArn": settings.schedule_role_arn},
        )
    except scheduler.exceptions.ConflictException:
        return
