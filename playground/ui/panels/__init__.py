"""The parts of the window, one to a file. They share a workspace and never import each other."""
