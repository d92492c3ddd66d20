"""Starting the background workers, and making sure that no process outlives the server."""

import multiprocessing
import os
import signal
import threading
from multiprocessing.process import BaseProcess

import django


class Workers:
    """Some worker processes, each of which is replaced if it dies."""

    def __init__(self, count: int) -> None:
        self.count, self.processes = count, list[BaseProcess]()
        self.stopping, self.watcher = threading.Event(), threading.Thread(target=self._watch, daemon=True)

    def start(self) -> None:
        self.watcher.start()

    def stop(self) -> None:
        """End them at once. A queued job that is cut short runs again at the next start."""
        self.stopping.set()
        if self.watcher.is_alive():
            self.watcher.join()
        for process in self.processes:
            process.kill()
            process.join()

    def _watch(self) -> None:
        while True:
            self.processes = [process for process in self.processes if process.is_alive()]
            while len(self.processes) < self.count:
                self.processes.append(multiprocessing.get_context("spawn").Process(target=_work))
                self.processes[-1].start()
            if self.stopping.wait(1):
                return


def end_with_parent() -> None:
    """Have this process end when the one that started it does, even if that one is killed."""

    def watch(parent: BaseProcess) -> None:
        parent.join()
        os._exit(1)

    if parent := multiprocessing.parent_process():
        threading.Thread(target=watch, args=[parent], daemon=True).start()


def _work() -> None:
    end_with_parent()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if hasattr(os, "nice"):
        os.nice(15)
    # One thread for the linear algebra leaves the other cores to the students.
    os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1")
    django.setup()
    from forewarn.web.site.worker import work_for_ever

    work_for_ever()
