"""What goes on inside a network: its layers' numbers, and one example worked through them."""
