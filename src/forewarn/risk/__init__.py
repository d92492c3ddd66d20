"""Terms to probabilities, flags and reasons."""

from forewarn.risk.forecasting import forecast
from forewarn.risk.result import Forecast, Similar

__all__ = ["Forecast", "Similar", "forecast"]
