"""Hands the Masters' notices to the game's push service."""

import logging
from typing import Any

from psycopg import Connection

from examples.game_server.collector import take_back
from examples.game_server.masters_api import MastersApi

log = logging.getLogger("push")

# A notice can come twice, and the primary key makes sure that it is pushed only once.
QUEUE_PUSH = """
    INSERT INTO pushes VALUES (%(id)s, %(player_id)s, %(language)s, %(title)s, %(body)s, %(link)s)
    ON CONFLICT DO NOTHING
"""


def relay_notices(db: Connection[Any], masters: MastersApi) -> None:
    for notice in masters.waiting("notices"):
        with db.transaction():
            if notice["type"] == "prize_revoked":
                take_back(db, notice["detail"]["reward_id"])
            if db.execute(QUEUE_PUSH, notice).rowcount:
                log.info("To %s: %s %s", notice["player_id"] or "everybody", notice["title"], notice["body"])
        masters.acknowledge("notices", notice["id"])
