"""Other processes that fetch, render and handle pages for the one owner of a run's state."""
