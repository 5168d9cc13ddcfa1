"""Seconds from the command to its address: `masters serve` with each `--at`, then again from its folder."""

import re
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from chalicelib.cli.serve import Opening


class Server:
    """A real `masters serve`, once it answers."""

    def __init__(self, *options: object) -> None:
        command = [Path(sys.executable).with_name("masters"), "serve", "--port", "0", *options]
        began = time.monotonic()
        self._child = subprocess.Popen(
            list(map(str, command)), stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )
        assert self._child.stdout
        self._output, self.said = self._child.stdout, ""
        while not (address := re.search(r"Whist Masters is at (\S+)/", self.said)):
            if not (line := self._output.readline()):
                self.close()
                raise RuntimeError(self.said)
            self.said += line
        self.url = address[1]
        self.seconds_to_start = time.monotonic() - began

    def kill(self) -> None:
        self._child.kill()

    def close(self) -> None:
        self.kill()
        with self._child:
            self.said += self._output.read()


def main() -> None:
    print(f"{'':12} {'new':>6} {'again':>6}")
    for opening in (None, *Opening):
        with TemporaryDirectory() as folder:
            print(f"{opening or 'no --at':12}", end="")
            for _ in ("new", "again"):
                with closing(Server("--data", folder, *(["--at", opening] if opening else []))) as server:
                    print(f" {server.seconds_to_start:6.1f}", end="")
            print()


if __name__ == "__main__":
    main()
