"""Every speed measurement in docs/reference/speed.md, one after another: `python -m benchmarks`."""

import subprocess
import sys

RUNS = [
    ["features"],
    ["growth"],
    ["pages", "--students", "1127"],
    ["expressions"],
    ["trend"],
    ["forecast"],
    ["reading"],
    ["report"],
    ["institution"],
    ["practice"],
    ["launches"],
    ["launches", "--newcomers"],
    ["practice_cost", "--students", "300"],
    ["load"],
    ["load", "--adaptive", "--students", "4000"],
    ["load", "--adaptive", "--typed"],
]

failed = []
for name, *options in RUNS:
    print(f"\n## {' '.join([name, *options])}\n", flush=True)
    if subprocess.call([sys.executable, "-m", f"benchmarks.{name}", *options]):
        failed.append(name)
sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)
