"""The Predict tab: answers for a typed row, or for a file of new ones."""
