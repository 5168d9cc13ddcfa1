"""`masters import` against `masters serve`, and against a stand-in for the API that can fail on cue."""

import json
from contextlib import closing
from datetime import UTC, date, datetime

import pytest

from chalicelib.cli import host_client
from chalicelib.cli.importing import import_events
from chalicelib.core.errors import Refusal
from chalicelib.local.loopback import HttpReply, Loopback
from chalicelib.local.server import serving


class Api:
    def __init__(self):
        self.stored, self.batches, self.tokens = {}, [], set()
        self.failures = {}
        self.sandbox = True

    def __call__(self, request):
        if request.target == "/dev/token":
            return self.reply(200, {"token": "dev"}) if self.sandbox else self.reply(403, {"message": "No"})
        self.tokens.add(request.headers["authorization"])
        self.batches.append(json.loads(request.body)["events"])
        results = [self.take(event) for event in self.batches[-1]]
        if status := self.failures.get(len(self.batches)):
            return self.reply(status, {"error": {"code": "failed", "message": "On cue."}})
        return self.reply(200, {"results": results})

    def take(self, event):
        if event["coins"] == 666:
            return {"id": event["id"], "status": "rejected", "reason": "unlucky"}
        new = self.stored.setdefault(event["id"], event) is event
        return {"id": event["id"], "status": "accepted" if new else "duplicate", "reason": None}

    def reply(self, status, body):
        return HttpReply(status, {}, json.dumps(body).encode())


@pytest.fixture(autouse=True)
def own_bookmarks(tmp_path, monkeypatch):
    for variable in ("XDG_CONFIG_HOME", "HOME", "APPDATA"):
        monkeypatch.setenv(variable, str(tmp_path))


@pytest.fixture
def api(monkeypatch):
    monkeypatch.setattr(host_client, "RETRY", host_client.RETRY.new(backoff_factor=0))
    api = Api()
    with closing(Loopback(api)) as server:
        api.url = server.url
        yield api


@pytest.fixture
def file(tmp_path):
    """350 prizes, the latest first."""
    rows = [f"e{n},league_prize,{1772472600 + n},p1,{1000 + n}\n" for n in reversed(range(350))]
    path = tmp_path / "events.csv"
    path.write_text("id,type,at,player_id,coins\n" + "".join(rows))
    return path


def test_events_go_in_order_of_time_in_full_batches_and_a_repeat_adds_nothing(api, file, capsys):
    import_events(file, api.url + "/")
    assert [len(batch) for batch in api.batches] == [100, 100, 100, 50]
    assert list(api.stored) == [f"e{n}" for n in range(350)]
    assert api.tokens == {"Bearer dev"}
    assert "350 accepted, 0 duplicate" in capsys.readouterr().out
    import_events(file, api.url)
    assert "0 accepted, 350 duplicate" in capsys.readouterr().out


def test_masters_serve_takes_a_file_once_and_says_what_it_rejects(tmp_path, capsys):
    file = tmp_path / "events.csv"
    file.write_text("id;type;at;player_id;coins\ne1;league_prize;02.03.2026 19:30 EET;p1;20.000\n")
    with serving(0, date(2026, 1, 5), empty=True, at=datetime(2026, 3, 3, tzinfo=UTC)) as runtime:
        url = runtime.system.settings.web_url
        import_events(file, url)
        assert "1 accepted, 0 duplicate" in capsys.readouterr().out
        file.write_text(file.read_text() + "e2;league_prize;04.03.2026 19:30 EET;p1;500\n")
        with pytest.raises(Refusal, match=r"e2: .*future"):
            import_events(file, url)
        assert "0 accepted, 1 duplicate, 0 late, 1 rejected" in capsys.readouterr().out


def test_nothing_is_sent_from_a_file_with_a_bad_row(api, file):
    file.write_text(file.read_text() + "e999,league_prize,1772472600,p1,lots\n")
    with pytest.raises(Refusal, match="row 352"):
        import_events(file, api.url)
    assert not api.batches


def test_throttling_and_timeouts_after_the_write_are_retried(api, file):
    api.failures = {1: 429, 2: 504, 4: 500}
    import_events(file, api.url)
    assert (len(api.stored), len(api.batches)) == (350, 7)


def interrupt(api, file):
    api.failures = {3: 401}
    with pytest.raises(Refusal, match=r"answered 401: On cue.*200 of 350 events are sent"):
        import_events(file, api.url)
    api.failures, api.batches = {}, []


def test_an_interrupted_import_goes_on_where_it_stopped(api, file):
    interrupt(api, file)
    import_events(file, api.url)
    assert [len(batch) for batch in api.batches] == [1, 100, 50]
    assert len(api.stored) == 350


def test_an_import_starts_again_if_the_system_lost_what_it_was_sent(api, file):
    interrupt(api, file)
    api.stored.clear()
    import_events(file, api.url)
    assert len(api.stored) == 350


def test_an_import_starts_again_if_the_file_has_changed(api, file):
    interrupt(api, file)
    file.write_text(file.read_text().replace("e0,", "first,"))
    import_events(file, api.url)
    assert "first" in api.stored


def test_a_rejected_event_fails_the_import_by_name_even_after_an_interruption(api, file):
    file.write_text(file.read_text().replace(",1007\n", ",666\n"))
    interrupt(api, file)
    with pytest.raises(Refusal, match="e7: unlucky"):
        import_events(file, api.url)
    assert len(api.stored) == 349


def test_a_deployment_needs_a_token(api, file):
    api.sandbox = False
    with pytest.raises(Refusal, match="MASTERS_TOKEN"):
        import_events(file, api.url)
    import_events(file, api.url, token="secret\n")
    assert api.tokens == {"Bearer secret"}


def test_a_system_that_is_down_is_named(api, file):
    with closing(Loopback(api)) as gone:
        pass
    with pytest.raises(Refusal, match=f"No answer from {gone.url}"):
        import_events(file, gone.url)


def test_a_page_that_is_not_the_api_is_not_taken_for_success(api, file):
    page = Loopback(lambda request: HttpReply(200, {}, b"<html>"))
    with closing(page), pytest.raises(Refusal, match="did not answer as the Masters API does"):
        import_events(file, page.url, token="secret")


@pytest.mark.parametrize(
    "url", ["127.0.0.1:{port}", "ftp://127.0.0.1:{port}", "http://127.0.0.1:{port}/#/masters"]
)
def test_a_url_that_is_not_an_api_address_is_refused(api, file, url):
    with pytest.raises(Refusal, match="--url should be"):
        import_events(file, url.format(port=api.url.rpartition(":")[2]))


def test_a_token_never_leaves_this_machine_in_the_clear(api, file, monkeypatch):
    monkeypatch.setattr(host_client, "THIS_MACHINE", ())
    with pytest.raises(Refusal, match="Use https"):
        import_events(file, api.url, token="secret")
    assert not api.tokens
