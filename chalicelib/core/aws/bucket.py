"""The one S3 bucket: standings snapshots, records and exports."""

from collections.abc import Callable
from typing import Any

from chalicelib.core.values import FORMAT

PutObject = Callable[[str, bytes | bytearray, str], None]
"""Takes a key, a body and a content type, and stores the object at once or with a commit."""


class Bucket:
    def __init__(self, client: Any, name: str) -> None:
        self.client = client
        self.name = name

    def put(self, key: str, body: bytes | bytearray, content_type: str = "application/json") -> None:
        self.client.put_object(
            Bucket=self.name, Key=key, Body=body, ContentType=content_type, Metadata={"format": str(FORMAT)}
        )

    def get(self, key: str) -> bytes | None:
        try:
            body: bytes = self.client.get_object(Bucket=self.name, Key=key)["Body"].read()
        except self.client.exceptions.NoSuchKey:
            return None
        return body

    def get_range(self, key: str, start: int, length: int) -> bytes:
        """Return part of an object that must exist. The part is shorter if the object ends within it."""
        reply = self.client.get_object(Bucket=self.name, Key=key, Range=f"bytes={start}-{start + length - 1}")
        return bytes(reply["Body"].read())
