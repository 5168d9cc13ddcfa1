"""Makes the game's tables, its signing key, and a stage's file that trusts the key."""

from pathlib import Path
from typing import Any

from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat, PublicFormat
from psycopg import Connection

from examples.game_server.masters_api import AUDIENCE, CLIENT_ID, ISSUER

KEY_FILE = "private-key.pem"
STAGE = '''\
default_language = "ro"

[brand]
name = "Harbour Whist Masters"
primary_colour = "#4a1230"
accent_colour = "#ffb26b"

[issuer]
url = "{issuer}"
audiences = ["{audience}"]
host_clients = ["{client_id}"]
public_keys = ["""
{public_key}"""]
'''


def create_tables(db: Connection[Any]) -> None:
    for name in ("schema.sql", "sample.sql", "masters.sql"):
        db.execute(Path(__file__).with_name(name).read_bytes())


def write_key_and_stage(folder: Path) -> Path:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    (folder / ".gitignore").write_text("*\n")  # The key must never be committed.
    key, stage = ec.generate_private_key(ec.SECP256R1()), folder / "stage.toml"
    (folder / KEY_FILE).touch(mode=0o600)
    (folder / KEY_FILE).write_bytes(key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()))
    public_key = key.public_key().public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo).decode()
    stage.write_text(
        STAGE.format(issuer=ISSUER, audience=AUDIENCE, client_id=CLIENT_ID, public_key=public_key)
    )
    return stage
