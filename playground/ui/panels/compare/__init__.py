"""The Compare tab: kept runs, a queue, fair tests and search."""
