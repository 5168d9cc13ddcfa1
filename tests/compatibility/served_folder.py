"""Drives a `serve --data` folder over HTTP, and notes what a user would see.

The release that froze a folder and today's code both run this file, so it keeps to the routes and to
the folder's file.
"""

import base64
import json
import sqlite3
from contextlib import closing, contextmanager
from datetime import date
from email import message_from_bytes, policy

import urllib3

from chalicelib.local.server import serving

FILE = "masters.sqlite"
FIRST_MONDAY = date(2026, 1, 5)
SEASON = "/v1/seasons/3"
PUBLIC_PAGES = [
    *(f"{SEASON}/{page}" for page in ("standings", "weeks/4", "roster", "finals")),
    *("/v1/seasons/4/standings", "/v1/winners", "/v1/announcement"),
]


class Server:
    def __init__(self, runtime):
        self.runtime = runtime

    def call(self, route, body=None, player=None):
        method, path = route.split()
        headers = {}
        if player:
            # `/dev/token` would also take this player away from the simulated crowd.
            headers["Authorization"] = f"Bearer {self.runtime.account.issuer.player_token(player)}"
        url = self.runtime.system.settings.web_url + path
        reply = urllib3.request(method, url, json=body, headers=headers, timeout=300)
        assert reply.status == 200, (route, reply.data)
        return reply.json()

    def move_clock(self, to, outage=False):
        self.call("POST /dev/clock", {"to": to, "outage": outage})

    def operate(self, action, **fields):
        request = {"action": action, "reason": "For the test", "confirm": True, **fields}
        reply = self.call("POST /dev/ops", request)
        assert reply.get("outcome") == "done", reply

    def look(self):
        """The public pages, and the own page of each of the first 26 players, by path."""
        replies = {path: self.call(f"GET {path}") for path in PUBLIC_PAGES}
        for row in replies[f"{SEASON}/standings"]["standings"][:26]:
            replies[f"/v1/me as {row['player_id']}"] = self.call("GET /v1/me", player=row["player_id"])
        return replies


@contextmanager
def served(folder, **options):
    with serving(0, FIRST_MONDAY, data=folder, **options) as runtime:
        yield Server(runtime)


def query(folder, statement):
    """Reads the folder's file, which only works while no server has it open."""
    with closing(sqlite3.connect(folder / FILE)) as database:
        return [json.loads(text) for (text,) in database.execute(statement)]


def sent_mail(folder):
    """Every mail that SES has taken for a player, oldest first."""
    mails = []
    for request in query(folder, "SELECT body FROM calls WHERE operation = 'SendEmail' ORDER BY rowid"):
        message = message_from_bytes(
            base64.b64decode(request["Content"]["Raw"]["Data"]), policy=policy.default
        )
        (mail_id,) = (tag["Value"] for tag in request["EmailTags"] if tag["Name"] == "mail_id")
        if message["To"].endswith("@example.com"):
            mails.append({"id": mail_id, "to": str(message["To"]), "subject": str(message["Subject"])})
    return mails


def owed_mail(folder):
    """The ids of the mails that are still in the queue."""
    items = query(folder, "SELECT item FROM items")
    return sorted(item["sk"]["S"] for item in items if item["pk"]["S"] == "OUTBOX#MAIL")
