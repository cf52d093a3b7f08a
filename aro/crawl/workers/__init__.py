"""Other processes that fetch pages and run handlers for the one owner of a run's state."""
