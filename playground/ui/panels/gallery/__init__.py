"""The page behind the Lessons button."""
