"""A real `forewarn serve` on loopback, for benchmarks and tests."""

import os
import re
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path


def cpu_seconds(group: int) -> dict[bool, float]:
    """The CPU time so far of a group's processes, on Linux, by whether they run at low priority."""
    used = {False: 0.0, True: 0.0}
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            fields = stat.read_text().rpartition(")")[2].split()
            if int(fields[2]) == group:
                ticks, is_low = sum(map(int, fields[11:15])), int(fields[16]) > os.nice(0)
                used[is_low] += ticks / os.sysconf("SC_CLK_TCK")
    return used


class Server:
    def __init__(self, folder: Path, database_url: str = "") -> None:
        self.folder, self.log = folder, folder.with_suffix(".log")
        self.environment = {k: v for k, v in os.environ.items() if not k.startswith("FOREWARN_")}
        # The demo starts this program, which does nothing, in place of a browser.
        self.environment["BROWSER"] = "true"
        if database_url:
            self.environment["FOREWARN_DATABASE_URL"] = database_url
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self.process: subprocess.Popen[bytes] | None = None

    @property
    def output(self) -> str:
        """What the latest start has printed."""
        return self.log.read_text()

    def command(self, *options: object) -> list[str]:
        words = ["-m", "forewarn", "serve", self.folder, "--port", self.port, *options]
        return [sys.executable, *map(str, words)]

    def start(self, *options: object) -> "Server":
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                self.command(*options), stdout=log, stderr=log, env=self.environment, start_new_session=True
            )
        deadline = time.monotonic() + 120
        while self.process.poll() is None and time.monotonic() < deadline:
            time.sleep(0.05)
            if "Forewarn is at" in self.output:
                return self
        self.kill()
        raise RuntimeError(f"The server did not start:\n{self.output}")

    def kill(self) -> None:
        """End all of its processes at once, as a crash would."""
        if self.process:
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()
            self.process = None

    def statuses(self) -> list[str]:
        """What Linux says of each of its processes that is alive."""
        assert self.process
        found = []
        for status in Path("/proc").glob("[0-9]*/status"):
            with suppress(OSError):
                if os.getpgid(int(status.parent.name)) == self.process.pid:
                    found.append(status.read_text())
        return [status for status in found if "(zombie)" not in status]

    def peak_megabytes(self) -> float:
        """The sum of its processes' peak memory, on Linux. Pages that they share count for each."""
        return sum(map(int, re.findall(r"VmHWM:\s*(\d+)", "".join(self.statuses())))) / 1024

    def run_python(self, code: str) -> str:
        """Run code against this server's database, creating it if need be, and give what it prints."""
        set_up = (
            "from pathlib import Path; from forewarn.web.site import options, server; "
            f"server.configure(options.Options(Path({str(self.folder)!r}))); server.migrate()\n"
        )
        root = Path(__file__).parents[1]
        done = subprocess.run(
            [sys.executable, "-c", set_up + code],
            env=self.environment,
            cwd=root,
            capture_output=True,
            text=True,
        )
        if done.returncode:
            raise RuntimeError(done.stderr)
        return done.stdout
