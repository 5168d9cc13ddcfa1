"""The list of seasons, the feed and Home's dates, through a postponement, a weekend and a cancellation."""

from datetime import date, timedelta

from icalendar import Calendar

from chalicelib.core.branded_pages import WEB, branded_files
from chalicelib.core.stage import StageFile
from tests.support.operator import cancel, disqualify, postpone
from tests.support.weekends import deployment, short_games


def get(masters, path):
    reply = masters.runtime.request("GET", path)
    assert reply.status == 200, reply.json
    return reply.json


def feed(masters, season):
    """When each of the season's entries starts, by the end of its id."""
    events = Calendar.from_ical(get(masters, "/v1/calendar.ics")).events
    starts = {event.uid.partition("@")[0]: event.start for event in events}
    prefix = f"feed-{season}-"
    return {uid.removeprefix(prefix): at for uid, at in starts.items() if uid.startswith(prefix)}


def upcoming(masters):
    return [(each["code"], each["season"], each["at"]) for each in get(masters, "/v1/home")["upcoming"]]


def test_the_calendar_follows_the_finals():
    with short_games((2,)), deployment() as masters:
        assert upcoming(masters) == [
            ("season_ends", 3, "2026-03-30T00:00:00+03:00"),
            ("invitations", 3, "2026-03-30T10:00:00+03:00"),
            ("round", 3, None),
        ]
        assert feed(masters, 3) == {"last-day": date(2026, 3, 29), "finals": date(2026, 4, 4)}
        first = get(masters, "/v1/seasons?limit=3")
        assert first["seasons"][0] == {
            "season": 3,
            "starts_at": "2026-03-02T00:00:00+02:00",
            "ends_at": "2026-03-30T00:00:00+03:00",
            "finals_on": "2026-04-04",
            "champion": None,
        }
        rest = get(masters, f"/v1/seasons?cursor={first['next']}")
        assert ([each["season"] for each in rest["seasons"]], rest["next"]) == ([6], None)

        masters.invite(2).run_to(0, 12)
        assert upcoming(masters)[0] == ("round", 3, "2026-04-04T18:00:00+03:00")
        postpone(masters.system, 3, date(2026, 4, 11))
        starts = feed(masters, 3)
        assert ("finals" in starts, starts["round-1"]) == (False, masters.at(7, 18))
        assert starts["round-5"] == masters.at(8, 20, 40)
        assert get(masters, "/v1/seasons")["seasons"][0]["finals_on"] == "2026-04-11"

        masters.run_to(7, 19)
        assert get(masters, "/v1/home")["finals"] == {"season": 3, "state": "running"}
        winner = masters.run_to(9, 9).prize_winners[0]
        champion = {"season": 3, "player_id": winner, "name": f"Name {winner}", "anchor": "gold"}
        champion["avatar_url"] = None
        assert get(masters, "/v1/home")["champion"] == champion
        assert get(masters, "/v1/seasons")["seasons"][0]["champion"] == champion

        cancel(masters.system, 4)
        disqualify(masters.system, 3, winner)
        masters.clock.move_to(masters.clock.now() + timedelta(days=7))
        home = get(masters, "/v1/home")
        assert (home["champion"], home["finals"], feed(masters, 4)) == (None, None, {})
        assert [code for code, *_ in upcoming(masters)] == ["season_ends"]
        assert get(masters, "/v1/seasons")["seasons"][1]["finals_on"] is None


def test_the_feed_is_a_calendar_in_the_readers_language(api):
    reply = api("GET", "/v1/calendar.ics?lang=ro")
    assert reply.headers["Content-Type"] == "text/calendar; charset=utf-8"
    assert Calendar.from_ical(reply.json).events[0]["summary"] == "Whist Masters: Ultima zi de calificare"


def test_a_shared_link_has_the_brands_name_and_a_picture():
    page = branded_files(StageFile(domain="whist.example", brand={"name": 'The "Cup"'}))["index.html"]
    assert '<meta property="og:title" content="The &quot;Cup&quot;">' in page
    assert '<meta property="og:image" content="https://whist.example/art/share.jpg">' in page
    assert (WEB / "art/share.jpg").is_file()
