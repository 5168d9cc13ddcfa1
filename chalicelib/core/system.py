"""All that a use case needs from outside: settings, the time, randomness and AWS."""

import threading
import time
from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import cached_property
from random import Random, SystemRandom
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import boto3
from aws_lambda_powertools import Logger
from botocore.config import Config

from chalicelib.core.aws import schedules
from chalicelib.core.aws.bucket import Bucket
from chalicelib.core.aws.shared_reads import SharedReads
from chalicelib.core.aws.store import Item, Key, Store
from chalicelib.core.settings import Settings

if TYPE_CHECKING:
    from chalicelib.core.aws.tokens import Verifier

K = TypeVar("K")
V = TypeVar("V")

log = Logger(service="masters")

# Three tries fit inside API Gateway's 29 seconds; boto3's default of 60 seconds a try does not.
CLIENT_CONFIG = Config(
    connect_timeout=2,
    read_timeout=5,
    retries={"mode": "standard", "total_max_attempts": 3},
    max_pool_connections=32,
    parameter_validation=False,
    user_agent="whist-masters",  # Building the usual one takes a tenth of a call's CPU time.
)
RECENT_FOR = timedelta(seconds=5)
_making_client = threading.Lock()


def _fetch(url: str) -> bytes:
    from urllib.request import Request, urlopen

    with urlopen(Request(url, headers={"User-Agent": "whist-masters"}), timeout=10) as reply:
        return bytes(reply.read())


@dataclass(eq=False)
class System:
    settings: Settings
    now: Callable[[], datetime] = lambda: datetime.now(UTC)
    random: Callable[[str], Random] = lambda purpose: SystemRandom()
    """A generator for a named purpose: the system's secure one, or a seeded one in local runs."""
    sleep: Callable[[float], None] = time.sleep
    session: Any = field(default_factory=boto3.Session)
    cache: "Caches" = field(default_factory=dict)
    """Reached through `Cache.of`. Clearing it is a cold start."""
    clients: dict[tuple[str, Config], Any] = field(default_factory=dict)
    reach: Callable[[str], bytes] = _fetch
    """Asks a public URL as a player would, and raises unless it answers well."""
    up_until: Callable[[datetime], datetime] = lambda probed_at: probed_at
    """How long a good probe holds. Only a virtual clock, which jumps over idle sweeps, makes it longer."""

    def client(self, service: str, config: Config = CLIENT_CONFIG) -> Any:
        with _making_client:  # Clients are thread-safe; making one is not.
            if (service, config) not in self.clients:
                self.clients[service, config] = self.session.client(service, config=config)
        return self.clients[service, config]

    @cached_property
    def store(self) -> Store:
        return Store(self.client("dynamodb"), self.settings.table, self.sleep, lambda: _ITEMS.of(self))

    def shared_reads(self) -> SharedReads:
        """For what a crowd reads: an item may be a few seconds behind another process's write."""
        kept = _ITEMS.of(self)
        return SharedReads(self.store.client, self.store.table, self.sleep, lambda: kept)

    def shared(self) -> "System":
        """This system, with `shared_reads` for its store."""
        view = copy(self)
        view.store = self.shared_reads()
        return view

    @cached_property
    def bucket(self) -> Bucket:
        return Bucket(self.client("s3"), self.settings.bucket)

    @cached_property
    def tokens(self) -> "Verifier":
        from chalicelib.core.aws.tokens import Verifier  # Slow to import, and most calls carry no token.

        return Verifier(self.settings, self.store)

    def recent_reads(self) -> "Caches":
        """Reached through `RecentCache.of`."""
        now, by_start = self.now(), _RECENT.of(self)
        for since, caches in by_start.copy().items():
            # A clock that has not moved at all is a virtual one, and says nothing of how old a read is.
            if since < now < since + RECENT_FOR:
                return caches
        by_start.clear()
        return by_start.setdefault(now, {})

    def wake_at(self, when: datetime) -> None:
        asked = _WAKE_UPS.of(self)
        if when not in asked:
            schedules.wake_at(self.client("scheduler"), self.settings, when)
            asked[when] = True


class Cache(Generic[K, V]):
    """For what never changes once it exists. The module that uses one declares it, with its types."""

    def of(self, system: System) -> dict[K, V]:
        return system.cache.setdefault(self, {})


class RecentCache(Cache[K, V]):
    """Starts empty every few seconds, so that a crowd on one page makes no hot key."""

    def of(self, system: System) -> dict[K, V]:
        return system.recent_reads().setdefault(self, {})


Caches = dict[Cache[Any, Any], dict[Any, Any]]
_RECENT = Cache[datetime, Caches]()
_ITEMS = RecentCache[Key, Item | None]()
_WAKE_UPS = Cache[datetime, bool]()
_current: System | None = None


def current() -> System:
    """The process's system. Only entry points call this; everything below is handed one."""
    return _current or install(System(Settings()))


def install(system: System) -> System:
    global _current
    _current = system
    return system
