"""Gives a local system the sockets that a rehearsal needs."""

from contextlib import closing, contextmanager

from chalicelib.local.engine import ServerThread


def configure(system, **settings):
    system.settings = system.settings.model_copy(update=settings)


@contextmanager
def with_sockets(runtime):
    with closing(ServerThread(runtime.engine)) as server:
        configure(runtime.system, engine_url=server.url)
        yield
