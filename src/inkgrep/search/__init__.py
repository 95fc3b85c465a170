"""From a query to calibrated spots among the stored frames."""
