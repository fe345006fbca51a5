"""The live picture of a network: where its parts go, what they show, and editing a weight."""
