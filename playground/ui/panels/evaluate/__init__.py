"""The Evaluate tab. `tab.py` runs the network once, and hands every card the same report."""
