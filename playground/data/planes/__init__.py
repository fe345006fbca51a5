"""The generated sets, which the user can paint on."""
