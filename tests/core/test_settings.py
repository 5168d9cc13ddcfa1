from datetime import date

import pytest
from pydantic import ValidationError

from chalicelib.core.settings import Settings


def test_settings_come_from_the_environment_unless_they_are_given(system, monkeypatch):
    given = system.settings.model_dump(exclude={"table", "audiences", "rules", "first_monday"})
    with pytest.raises(ValidationError, match="table"):
        Settings(**given)
    monkeypatch.setenv("MASTERS_TABLE", "2026")
    monkeypatch.setenv("MASTERS_BUCKET", "not this one")
    monkeypatch.setenv("MASTERS_AUDIENCES", '["game", "web"]')
    monkeypatch.setenv("MASTERS_RULES", '{"move_seconds": 25}')
    monkeypatch.setenv("MASTERS_FIRST_MONDAY", "2027-01-04")
    monkeypatch.setenv("MASTERS_FROM_A_LATER_RELEASE", "1")
    settings = Settings(**given)
    assert (settings.table, settings.bucket) == ("2026", system.settings.bucket)
    assert (settings.audiences, settings.rules.move_seconds) == (("game", "web"), 25)
    assert settings.first_monday == date(2027, 1, 4)
    monkeypatch.setenv("MASTERS_RULES", "move_seconds = 25")
    with pytest.raises(ValueError, match="rules"):
        Settings(**given)
