"""Everything that a use case needs from outside: settings, the time, randomness and AWS."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property, wraps
from random import Random, SystemRandom
from typing import TYPE_CHECKING, Any, Concatenate, NamedTuple, ParamSpec, TypeVar, cast

import boto3
from botocore.config import Config

from chalicelib.core.aws import schedules
from chalicelib.core.aws.bucket import Bucket
from chalicelib.core.aws.store import Store, parse_as_json
from chalicelib.core.cache import Caches
from chalicelib.core.settings import Settings

if TYPE_CHECKING:
    from chalicelib.core.aws.tokens import Verifier

P = ParamSpec("P")
V = TypeVar("V")

# Three tries fit inside API Gateway's 29 seconds; boto3's default of 60 seconds a try does not.
CLIENT_CONFIG = Config(
    connect_timeout=2,
    read_timeout=5,
    retries={"mode": "standard", "total_max_attempts": 3},
    max_pool_connections=32,
    parameter_validation=False,
    user_agent="whist-masters",  # Building the usual one takes a tenth of a call's CPU time.
)
_making_client = threading.Lock()


def _fetch(url: str) -> bytes:
    from urllib.request import Request, urlopen

    with urlopen(Request(url, headers={"User-Agent": "whist-masters"}), timeout=10) as reply:
        return bytes(reply.read())


class Silence(NamedTuple):
    """A period in which the game counts as silent unless it sends something. None means no limit."""

    start: datetime | None = None
    end: datetime | None = None


@dataclass(eq=False)
class System:
    settings: Settings
    now: Callable[[], datetime] = lambda: datetime.now(UTC)
    random: Callable[[str], Random] = lambda purpose: SystemRandom()
    """A generator for a named purpose: the system's secure one, or a seeded one in local runs."""
    sleep: Callable[[float], None] = time.sleep
    session: Any = field(default_factory=boto3.Session)
    clients: dict[tuple[str, Config], Any] = field(default_factory=dict)
    reach: Callable[[str], bytes] = _fetch
    """Fetches a public URL as a player would, and raises unless the request succeeds."""
    up_until: Callable[[datetime], datetime] = lambda probed_at: probed_at
    """Says until when a good probe shows that we were up. Local runs add the time that their clock skips."""
    silence_around: Callable[[datetime], Silence] = lambda moment: Silence()
    """On AWS that period is all time. Local runs shorten it, so that a jump of the clock is no silence."""

    def client(self, service: str, config: Config = CLIENT_CONFIG) -> Any:
        with _making_client:  # Clients are thread-safe; making one is not.
            if (service, config) not in self.clients:
                self.clients[service, config] = client = self.session.client(service, config=config)
                client.meta.events.register("before-parse.dynamodb", parse_as_json)
        return self.clients[service, config]

    @cached_property
    def cache(self) -> Caches:
        return Caches(lambda: self.now())

    @cached_property
    def store(self) -> Store:
        return Store(self.client("dynamodb"), self.settings.table, self.cache.recent, self.sleep)

    @cached_property
    def bucket(self) -> Bucket:
        return Bucket(self.client("s3"), self.settings.bucket)

    @cached_property
    def tokens(self) -> "Verifier":
        from chalicelib.core.aws.tokens import (
            Verifier,  # It is slow to import, and most calls carry no token.
        )

        return Verifier(self.settings, self.store)

    def wake_at(self, when: datetime) -> None:
        """Schedule a sweep for that time. A process asks for each time only once."""
        if not self.cache.lasting.get(("sweep", when)):
            schedules.wake_at(self.client("scheduler"), self.settings, when)
            self.cache.lasting.put(("sweep", when), True)


def remembered(read: Callable[Concatenate[System, P], V]) -> Callable[Concatenate[System, P], V]:
    """Decorate a function whose result never changes once it is not None, so that it is read only once."""

    @wraps(read)
    def read_once(system: System, /, *args: P.args, **kwargs: P.kwargs) -> V:
        key = (read, *args, *kwargs.items())
        value = system.cache.lasting.get(key)
        if value is None and (value := read(system, *args, **kwargs)) is not None:
            system.cache.lasting.put(key, value)
        return cast(V, value)

    return read_once


_current: System | None = None


def current() -> System:
    """Return the process's system. Only entry points call this, and they hand it to everything else."""
    return _current or install(System(Settings()))


def install(system: System) -> System:
    global _current
    _current = system
    return system
