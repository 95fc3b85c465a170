"""From a query to scored matches among the stored frames."""
