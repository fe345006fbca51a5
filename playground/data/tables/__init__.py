"""From the bytes of a text file or a workbook to typed columns. `table.py` is the place to start reading."""
