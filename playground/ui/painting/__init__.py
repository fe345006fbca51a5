"""For the widgets that paint themselves."""
