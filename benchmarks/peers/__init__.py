"""The same training step in PyTorch and in JAX.

Each module has `forms(blueprint, training, weights, inputs, labels)`. It returns the first batch's cost without
dropout, and functions that each train for some steps and return how many. The peers get their rows as float32,
already in batches, and are spared the shuffling and the curves that the product's time includes.
"""
