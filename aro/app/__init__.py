"""Where a program is loaded, its services are built, and its results are delivered."""
