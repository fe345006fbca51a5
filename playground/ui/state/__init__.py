"""What the panels share, and the threads that work for them. Nothing here is a widget."""
