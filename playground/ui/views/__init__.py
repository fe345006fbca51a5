"""The bases of the cards that show a run."""
