"""Threads that take turns on the virtual clock, so that one can be slow while the others carry on."""

from datetime import timedelta

from chalicelib.local.threads import VirtualThread


class Threads:
    def __init__(self, virtual_threads):
        self._virtual_threads, self._clock = virtual_threads, virtual_threads.clock

    @property
    def current(self):
        return getattr(self._virtual_threads.local, "thread", None)

    def start(self, work, *arguments):
        thread = VirtualThread(self._virtual_threads, work, arguments)
        thread.owner = self  # Or it would end with the execution whose step began it.
        thread.start()

    def wait(self, ready, until=None):
        self._virtual_threads.wait(ready, until and (until - self._clock.now()).total_seconds())

    def pause(self, seconds):
        until = self._clock.now() + timedelta(seconds=seconds)
        if seconds and self.current:
            self.wait(lambda: False, until)
        while self._clock.now() < until:
            self._clock.move_to(min(self._virtual_threads.next_due() or until, until))
            self._virtual_threads.run_until_idle()


class Lock:
    """Stands in for `threading.RLock`, which would stop every thread while its holder waits."""

    def __init__(self, threads):
        self._threads, self._holders = threads, []

    def __enter__(self):
        if self._holders and self._holders[0] is not self._threads.current:
            self._threads.wait(lambda: not self._holders)
        self._holders.append(self._threads.current)

    def __exit__(self, *_):
        self._holders.pop()
