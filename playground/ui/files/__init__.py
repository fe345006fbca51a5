"""Opening, saving and exporting, with their dialogs."""
