"""Drawn and photographed characters, made to look like MNIST's."""
