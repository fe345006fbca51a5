"""The controls above the tabs."""
