"""Keeps the window alive through errors, and through garbage collection."""
