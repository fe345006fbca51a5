"""What can be learned from a model or a run, with no drawing."""
