from datetime import timedelta
from functools import partial

from benchmarks.rehearsal import rehearse
from chalicelib.core.formats import REHEARSAL
from chalicelib.tables.service import open_table


def test_a_rehearsal_passes_on_an_engine_process_and_the_real_clock(monkeypatch):
    monkeypatch.setitem(vars(REHEARSAL), "notice", timedelta(seconds=5))
    monkeypatch.setattr("chalicelib.tournament.workflow.steps.open_table", partial(open_table, pace=0.01))
    status = rehearse(engines=1, sweep_seconds=1)
    assert status[0].endswith(": passed."), status
