"""Pays each of the Masters' rewards exactly once, and takes back a prize that is revoked."""

import logging
from typing import Any

from psycopg import Connection, IntegrityError

from examples.game_server.masters_api import MastersApi

log = logging.getLogger("collector")


def collect_rewards(db: Connection[Any], masters: MastersApi) -> None:
    for reward in masters.waiting("rewards"):
        try:
            # The payment and the record of its id are one transaction. If we crash before the
            # acknowledgement, the reward is listed again, and the recorded id makes us skip the payment.
            with db.transaction():
                record = "INSERT INTO masters_payouts (reward_id) VALUES (%s) ON CONFLICT DO NOTHING"
                if db.execute(record, [reward["id"]]).rowcount:
                    _pay(db, reward)
        except (IntegrityError, ValueError) as error:
            # One reward must not hold up the rest. It stays listed, and the Masters' alarm rings after a day.
            log.error("Could not pay %s: %s", reward["id"], error)
        else:
            masters.acknowledge("rewards", reward["id"])


def take_back(db: Connection[Any], reward_id: str) -> None:
    """Undo a payment. Call this inside a transaction. A second call changes nothing."""
    mark = "UPDATE masters_payouts SET taken_back = true WHERE reward_id = %s AND NOT taken_back"
    if db.execute(mark, [reward_id]).rowcount:
        db.execute(
            """INSERT INTO wallet (account_no, cause, amount)
               SELECT account_no, 'clawback', -amount FROM wallet JOIN masters_payouts USING (entry_no)
               WHERE reward_id = %s""",
            [reward_id],
        )
        db.execute("DELETE FROM inventory WHERE source = %s", [reward_id])
        log.info("Took back %s.", reward_id)


def _pay(db: Connection[Any], reward: dict[str, Any]) -> None:
    account_no = int(reward["player_id"])
    if reward["kind"] == "challenge_draw":
        items = {f"ticket for the draw of {reward['day']}": 1}
    elif reward["kind"] == "masters_prize":
        prize = reward["prize"]
        items = {"gold bar": prize["bars"], prize["coffee"]["kind"]: prize["coffee"]["count"]}
        items |= {prize["keepsake"]: 1} | {f"VIP on {day}": 1 for day in prize["vip_dates"]}
        db.execute(
            """WITH paid AS (INSERT INTO wallet (account_no, cause, amount) VALUES (%s, 'tournament', %s)
                             RETURNING entry_no)
               UPDATE masters_payouts SET entry_no = paid.entry_no FROM paid WHERE reward_id = %s""",
            [account_no, prize["coins"], reward["id"]],
        )
    else:
        raise ValueError(f"we do not know the kind {reward['kind']}")
    for item, quantity in items.items():
        db.execute(
            "INSERT INTO inventory VALUES (%s, %s, %s, %s)", [account_no, item, quantity, reward["id"]]
        )
    log.info("Paying %s to account %s.", reward["id"], account_no)
