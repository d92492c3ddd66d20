"""Terms to probabilities, flags and reasons."""

from forewarn.risk.forecasting import as_forecast, forecast
from forewarn.risk.result import Forecast, Similar

__all__ = ["Forecast", "Similar", "as_forecast", "forecast"]
