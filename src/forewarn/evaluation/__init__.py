"""How well forecasts do on finished terms: the backtest, and the paper's own study."""

from forewarn.evaluation.backtesting import Backtest, backtest
from forewarn.evaluation.paper import Study, study

__all__ = ["Backtest", "Study", "backtest", "study"]
