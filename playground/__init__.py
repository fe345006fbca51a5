"""Learn how neural networks work by building and training them."""
