"""The sweep: it compares what is stored with the clock, and does whatever is due.

Every schedule starts a sweep and nothing else, so it does no harm if one fires late, twice or never.
"""

from collections.abc import Callable, Iterable

from chalicelib.core.agenda import Step
from chalicelib.core.aws.store import Key
from chalicelib.core.log import log
from chalicelib.core.seasons import first_season, fix_settings, invitations_at, running_season
from chalicelib.core.system import System
from chalicelib.core.unit_of_work import update_document
from chalicelib.core.values import Document
from chalicelib.tournament.emails.service import deliver
from chalicelib.tournament.finals import service as finals
from chalicelib.tournament.finals.agenda import agenda as finals_agenda
from chalicelib.tournament.finals.store import load_finals
from chalicelib.tournament.intake.late_results import store_counted
from chalicelib.tournament.practice import tidy_practice_tables
from chalicelib.tournament.probe import probe
from chalicelib.tournament.public_notices import owe_public_notices
from chalicelib.tournament.qualifying import service as qualifying
from chalicelib.tournament.rehearsal import service as rehearsal
from chalicelib.tournament.workflow import service as workflow
from chalicelib.tournament.workflow.engine_scaling import scale_engine

PROGRESS = Key("SYSTEM", "PROGRESS")


class Progress(Document):
    oldest_open_season: int


def advance(system: System) -> None:
    """Run each job. One that fails holds up no other, and all failures are raised at the end.

    Ranking comes last, since it alone grows with the players and may use up the function's time.
    """
    failures: list[Exception] = []

    def attempt(job: Callable[..., object], *arguments: int) -> object:
        try:
            return job(system, *arguments)
        except Exception as failure:
            log.exception("A job failed, and the next sweep will try it again")
            failures.append(failure)
            return None

    def run_the_finals(seasons: Iterable[int]) -> None:
        for season in seasons:
            attempt(finals.advance, season)
            attempt(workflow.advance, season)
        attempt(scale_engine)
        attempt(owe_public_notices)
        attempt(deliver)

    attempt(fix_settings, first_season(system))  # A new deployment may start before its first season.
    seasons = open_seasons(system)
    attempt(probe)
    for season in seasons:
        attempt(fix_settings, season)
    run_the_finals(seasons)
    attempt(rehearsal.advance)
    attempt(tidy_practice_tables)
    for season in seasons:
        attempt(store_counted, season)
        if attempt(qualifying.advance, season):
            run_the_finals([season])
    if failures:
        raise ExceptionGroup("advance left work undone", failures)
    if len(seasons) > 1:
        _retire(system, seasons[0])


def open_seasons(system: System) -> range:
    """Return the seasons from the oldest that has anything left to do up to the running one."""
    progress = system.store.load(PROGRESS, Progress, cached=True)
    return range(
        progress.oldest_open_season if progress else first_season(system), running_season(system) + 1
    )


def agenda(system: System, season: int) -> list[Step]:
    stored = load_finals(system, season, cached=True)
    invite_at = invitations_at(system, season) if stored.roster else qualifying.final_at(system, season)
    return qualifying.agenda(system, season) + finals_agenda(stored, invite_at, system.now())


def _retire(system: System, season: int) -> None:
    def past_it(progress: Progress | None) -> Progress:
        progress = progress or Progress(oldest_open_season=season)
        return progress.replace(oldest_open_season=max(season + 1, progress.oldest_open_season))

    if all(step.done for step in agenda(system, season)):
        update_document(system, PROGRESS, Progress, past_it)
