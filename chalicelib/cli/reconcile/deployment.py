"""Asks a running system what it has counted. Nothing is changed."""

from collections.abc import Iterator, Mapping
from urllib.parse import quote

from chalicelib.api.routes.reconcile import PLAYERS_AT_ONCE, Basis, Differences, PlayerEvents
from chalicelib.cli.host_client import HostClient
from chalicelib.core.calendar import WEEKS
from chalicelib.core.values import Value


class _Row(Value):
    player_id: str


class _Page(Value):
    standings: tuple[_Row, ...] = ()
    ranking: tuple[_Row, ...] = ()
    next: str | None


def basis_of(client: HostClient, season: int | str) -> Basis:
    return client.ask("GET", f"/v1/seasons/{season}/basis", Basis)


def ranked_players(client: HostClient, season: int) -> Iterator[str]:
    """Yield everyone who has a point or a listed weekly place."""
    for listing in ("standings", *(f"weeks/{week}" for week in WEEKS)):
        path, query = f"/v1/seasons/{season}/{listing}", ""
        while True:
            page = client.ask("GET", path + query, _Page)
            yield from (row.player_id for row in (*page.standings, *page.ranking))
            if page.next is None:
                break
            query = f"?cursor={quote(page.next)}"


def differing_players(
    client: HostClient, season: int, checksums: Mapping[str, str]
) -> Iterator[PlayerEvents]:
    """Yield the system's events for each player whose checksum is not the system's."""
    waiting = [{"player_id": player_id, "checksum": text} for player_id, text in checksums.items()]
    while waiting:
        body = {"players": waiting[:PLAYERS_AT_ONCE]}
        reply = client.ask("POST", f"/v1/seasons/{season}/comparison", Differences, body)
        yield from reply.players
        del waiting[: reply.compared]
