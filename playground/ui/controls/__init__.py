"""The buttons, fields and forms that panels are built from."""
