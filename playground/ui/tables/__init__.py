"""Rows and notes of the user's files, for the tabs that show them."""
