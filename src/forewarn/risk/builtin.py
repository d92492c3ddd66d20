"""The weights that the default method starts from, before it has seen a past term."""

import json
from dataclasses import dataclass
from functools import cache
from importlib.resources import files


@dataclass(frozen=True)
class Weights:
    """For each way of failing, the weights of `features.CORE`, in log odds."""

    sitting: tuple[float, ...]
    no_show: tuple[float, ...]


@cache
def built_in() -> Weights:
    """The shipped weights. `benchmarks/fit_weights.py` writes them, and the file credits their data."""
    stored = json.loads(files("forewarn.risk").joinpath("weights.json").read_bytes())
    return Weights(tuple(stored["sitting"].values()), tuple(stored["no_show"].values()))
