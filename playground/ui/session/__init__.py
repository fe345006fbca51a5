"""Brings the work back after a restart or a crash."""
