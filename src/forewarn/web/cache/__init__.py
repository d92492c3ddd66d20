"""The results of heavy work, kept for as long as the data behind them stays the same."""
