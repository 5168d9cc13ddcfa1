"""Each table's secret. KMS encrypts it when the table is seated. It is published once the table is done.

Only the engine may decrypt one. Everything else follows a table's log with the hands face down.
"""

from base64 import b64decode, b64encode
from collections.abc import Iterable

from pydantic import Field, SecretBytes

from chalicelib.core.aws.store import Key, parse
from chalicelib.core.errors import NotFound
from chalicelib.core.system import System
from chalicelib.core.unit_of_work import UnitOfWork, update_document
from chalicelib.core.values import Document
from chalicelib.tables import store
from chalicelib.tables.table import Table
from chalicelib.whist.shuffle import SECRET_BYTES, commitment_to

SECRETS = "SECRETS"


class TableSecret(Document):
    commitment: str
    sealed: str = Field("", repr=False)
    """KMS's ciphertext, in base64."""
    clear: str = Field("", repr=False)
    """In hex, once it is published. A stored secret that was never encrypted has only this."""


def commit(system: System, table_id: str) -> str:
    """Returns the table's commitment. A table id gets one secret, however often its round is seated."""
    key = secret_key(table_id)
    return update_document(system, key, TableSecret, lambda s: s or _new_secret(system, table_id)).commitment


def commit_unsealed(work: UnitOfWork, table_id: str) -> str:
    """Like `commit`, for a table that counts for nothing. Its secret is stored in the clear, without KMS."""
    secret = work.system.random(f"cards/{table_id}").randbytes(SECRET_BYTES)
    work.save(secret_key(table_id), TableSecret(commitment=commitment_to(secret), clear=secret.hex()))
    return commitment_to(secret)


def open_with_secret(system: System, table_id: str) -> tuple[Table, bool]:
    """Returns the table after entry 0, with its secret, and whether the secret has yet to be published."""
    table = next(store.follow(system.store, table_id, None), None)
    if table is None:
        raise NotFound("no_such_table", "There is no such table.")
    if not table.opening.commitment:
        return table, False
    stored = system.store.load(secret_key(table_id), TableSecret)
    assert stored, "a table is opened only after its secret is stored"
    secret = bytes.fromhex(stored.clear) or _decrypt(system, table_id, stored)
    return Table.open(table.opening, SecretBytes(secret)), not stored.clear


def publish(system: System, table: Table) -> None:
    """Store the secret in the clear. The table must be done, and must have been opened with its secret."""
    assert table.done
    assert table.secret
    clear = table.secret.get_secret_value().hex()

    def revealed(stored: TableSecret | None) -> TableSecret:
        assert stored
        return stored.replace(clear=clear)

    update_document(system, secret_key(table.id), TableSecret, revealed)


def published(system: System, table_ids: Iterable[str]) -> dict[str, str]:
    """The published secrets of these tables, by id. Ask only about tables that are done."""
    items = system.store.get_many(map(secret_key, table_ids))
    return {key.sk: clear for key, item in items.items() if (clear := parse(TableSecret, item).clear)}


def _new_secret(system: System, table_id: str) -> TableSecret:
    secret = system.random(f"cards/{table_id}").randbytes(SECRET_BYTES)
    reply = system.client("kms").encrypt(
        KeyId=_kms_key(system), Plaintext=secret, EncryptionContext={"table": table_id}
    )
    return TableSecret(commitment=commitment_to(secret), sealed=b64encode(reply["CiphertextBlob"]).decode())


def _decrypt(system: System, table_id: str, stored: TableSecret) -> bytes:
    reply = system.client("kms").decrypt(
        KeyId=_kms_key(system),
        CiphertextBlob=b64decode(stored.sealed),
        EncryptionContext={"table": table_id},
    )
    return bytes(reply["Plaintext"])


def _kms_key(system: System) -> str:
    if not system.settings.shuffle_key:
        raise RuntimeError("MASTERS_SHUFFLE_KEY is not set. It must name the KMS key for tables' secrets.")
    return system.settings.shuffle_key


def secret_key(table_id: str) -> Key:
    return Key(SECRETS, table_id)
