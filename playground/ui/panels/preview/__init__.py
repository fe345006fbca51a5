"""The Data tab: how the data is read, and the choices about that."""
