"""A run's state in SQLite: its repositories, its frontier and its progress."""
