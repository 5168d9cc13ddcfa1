"""Freezes two `serve --data` folders, each with what this release does when it goes on from there.

Run it with the code of the release: `python -m tests.compatibility.freeze_folders COMMIT`. It writes
to folders/COMMIT, and never replaces a file, because a released fixture must not change.
"""

import json
import lzma
import sys
from datetime import datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from chalicelib.local.loopback import HttpReply
from tests.compatibility.served_folder import FILE, SEASON, owed_mail, sent_mail, served

FOLDERS = Path(__file__).parent / "folders"
LAST_EVENING = datetime.fromisoformat("2026-03-29T20:00+03:00")


def april(day, time):
    return f"2026-04-{day:02}T{time}+03:00"


def pause_ses(server):
    """From now on SES refuses all mail, so that what is owed stays owed."""

    def refuse(call, perform):
        if call.operation == "SendEmail":
            return HttpReply(400, {"x-amzn-ErrorType": "SendingPausedException"}, b"{}")
        return perform()

    server.runtime.account.emulators.interceptors.append(refuse)


def play_week(server, numbers):
    """These players win league prizes now. The lower a player's number, the greater their prize."""
    events, now = [], server.call("GET /dev/state")["now"]
    for number in numbers:
        player = f"p{number:03}"
        common = {"at": now, "player_id": player}
        profile = {
            "name": f"Player{number}",
            "email": f"{player}@example.com",
            "vip_weekdays": ["mon", "wed"],
        }
        events.append({"id": f"who-{player}", "type": "player", **common, **profile})
        events.append({"id": f"won-{player}", "type": "league_prize", "coins": 1000 - number, **common})
    assert server.runtime.request("POST", "/v1/events", {"events": events}, host=True).status == 200


def stop_in_mid_offers(folder):
    """Reserves hold offers, a rehearsal is at its tables, and SES has been refusing mail for a minute."""
    with served(folder, empty=True, at=LAST_EVENING - timedelta(weeks=1)) as server:
        # Two weeks have different winners, so that players 1 to 26 finish the season in that order.
        play_week(server, range(1, 27, 2))
        server.move_clock(LAST_EVENING.isoformat())
        play_week(server, range(2, 27, 2))
        server.move_clock("2026-03-30T12:00+03:00")
        for number in range(1, 14):
            server.call(f"PUT {SEASON}/seat", {"hour": 19}, f"p{number:03}")
        server.call(f"DELETE {SEASON}/seat", player="p018")
        server.operate("postpone", season=3, saturday="2026-04-11")
        server.operate("postpone", season=4, saturday="2026-05-09")
        server.move_clock(april(8, "15:00"))
        server.move_clock(april(8, "16:00"), outage=True)  # The vote closes an hour later.
        server.move_clock(april(9, "08:00"))  # Players 14 to 17 have expired, and 19 to 23 hold offers.
        server.operate("reinstate", season=3, player_id="p014")
        server.call(f"DELETE {SEASON}/seat", player="p019")  # Player 14 is offered this seat.
        server.call(f"PUT {SEASON}/seat", {}, "p020")
        server.move_clock(april(9, "09:00"))
        server.move_clock(april(9, "09:30"), outage=True)  # The offers end half an hour later.
        server.operate("rehearse", players="p001")
        for minute in range(31, 34):
            server.move_clock(april(9, f"09:{minute}"))
        pause_ses(server)
        server.call(f"PUT {SEASON}/seat", {}, "p021")
        server.operate("withdraw", season=3, player_id="p013")  # Player 24 is offered this seat.
        server.operate("reinstate", season=3, player_id="p015")  # No seat is free, so they wait.
        server.move_clock(april(9, "09:34"))
    # After the offers' first end, after their real end, a day later, after the lock, and before round 1.
    return [april(9, "11:15"), april(9, "11:45"), april(10, "03:00"), april(11, "12:30"), april(11, "18:59")]


def stop_in_mid_round(folder):
    """The sample players are in round 3, and SES has been refusing mail since round 1."""
    with served(folder, at=LAST_EVENING) as server:
        server.move_clock("2026-03-31T12:00+03:00")
        server.operate("postpone", season=3, saturday="2026-04-11")
        server.operate("postpone", season=4, saturday="2026-05-09")
        server.move_clock(april(9, "08:00"))
        sixth = server.call(f"GET {SEASON}/standings")["standings"][5]["player_id"]  # They never answer.
        server.operate("reinstate", season=3, player_id=sixth)
        server.operate("rehearse")
        for minute in range(1, 16):
            server.move_clock(april(9, f"08:{minute:02}"))
        server.move_clock(april(11, "12:30"))
        roster = server.call(f"GET {SEASON}/roster")
        hour = roster["hour"]
        server.move_clock(april(11, f"{hour - 1}:50"))
        server.move_clock(april(11, f"{hour}:05"), outage=True)  # Round 1 starts 20 minutes late.
        server.move_clock(april(11, f"{hour}:25"))
        pause_ses(server)
        server.operate("disqualify", season=3, player_id=roster["seats"][3]["player_id"])
        server.move_clock(april(12, f"{hour}:08"))
    return []  # What comes next depends on how the simulated players play.


def freeze(stop, folder):
    """Gives the folder's file, and what this release shows and mails when it goes on from there.

    `stop` fills the folder, and returns the later moments at which to look. None of them may come after
    a new shuffle, because from then on no two runs are alike.
    """
    moments = stop(folder)
    content = (folder / FILE).read_bytes()
    sent, owed = sent_mail(folder), owed_mail(folder)
    with served(folder) as server:
        replies = {server.call("GET /dev/state")["now"]: server.look()}
        for moment in moments:
            server.move_clock(moment)
            replies[moment] = server.look()
    later = sent_mail(folder)[len(sent) :]
    return content, {"sent": sent, "owed": owed, "sent_later": later, "replies": replies}


if __name__ == "__main__":
    target = FOLDERS / sys.argv[1]
    target.mkdir(parents=True)
    for name, stop in {"mid-offers": stop_in_mid_offers, "mid-round": stop_in_mid_round}.items():
        with TemporaryDirectory() as folder:
            content, expected = freeze(stop, Path(folder))
        (target / f"{name}.sqlite.xz").write_bytes(lzma.compress(content))
        (target / f"{name}.json.xz").write_bytes(lzma.compress(json.dumps(expected).encode()))
