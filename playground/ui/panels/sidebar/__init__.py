"""The sidebar: data, network and training."""
