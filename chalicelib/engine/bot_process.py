"""The process in which the bot thinks. That process imports this file, so this file imports little."""

import multiprocessing
import os
import signal
import threading
from concurrent.futures import ProcessPoolExecutor


def start_bot_process(niceness: int = 0) -> ProcessPoolExecutor:
    """A search in one of the engine's own threads would slow every socket while it ran.

    A process with a higher `niceness` gets the CPU only when the others do not need it.
    """
    pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), initializer=_tie_to_parent)
    pool.submit(os.nice, niceness)  # This also starts the process now, and not at the first move.
    return pool


def _tie_to_parent() -> None:
    def exit_with_parent() -> None:
        parent = multiprocessing.parent_process()
        assert parent
        parent.join()
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=exit_with_parent, daemon=True).start()
