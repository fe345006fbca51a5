"""A network that learns to read digits, in NumPy alone. It takes up to a minute or so."""

import gzip
from pathlib import Path

import numpy as np

FOLDER = Path("mnist")  # holds MNIST's four files
HIDDEN = 200  # units between the 784 pixels and the 10 outputs
RATE = 0.5  # the size of each step
EPOCHS = 5  # times through the training pictures
SEED = 0


def read(name, header):
    return np.frombuffer(gzip.decompress((FOLDER / name).read_bytes()), np.uint8, offset=header)


def load(part):
    pictures = read(f"{part}-images-idx3-ubyte.gz", 16).reshape(-1, 784) / np.float32(255)
    return pictures, read(f"{part}-labels-idx1-ubyte.gz", 8)


def new_layer(number, inputs, units):
    """Small random weights, by Xavier's rule, and biases of zero."""
    chance = np.random.default_rng([SEED, number]).random((inputs, units), np.float32)
    return (6 / (inputs + units)) ** 0.5 * (2 * chance - 1), np.zeros(units, np.float32)


def sigmoid(z):
    return 1 / (1 + np.exp(-z))


def forward(x, w1, b1, w2, b2):
    hidden = sigmoid(x @ w1 + b1)  # weighted sums, then the activation
    output = sigmoid(hidden @ w2 + b2)
    return hidden, output


def backward(x, target, hidden, output, w2):
    """The gradient of the loss, mean((output - target)²), for w1, b1, w2 and b2.

    A delta says how fast the loss rises with a unit's weighted sum. The slope of a sigmoid a is a (1 - a).
    """
    delta2 = 2 * (output - target) / 10 * output * (1 - output)
    delta1 = (w2 @ delta2) * hidden * (1 - hidden)  # back along the same weights
    return np.outer(x, delta1), delta1, np.outer(hidden, delta2), delta2


def main():
    (pictures, labels), (test_pictures, test_labels) = load("train"), load("t10k")
    w1, b1, w2, b2 = network = [*new_layer(0, 784, HIDDEN), *new_layer(1, HIDDEN, 10)]
    targets = np.eye(10, dtype=np.float32)  # 1 for the right digit, and 0 for the others
    shuffler = np.random.default_rng(SEED)
    for epoch in range(1, EPOCHS + 1):
        for row in shuffler.permutation(55_000):  # Playground keeps the other 5,000 for validation
            hidden, output = forward(pictures[row], w1, b1, w2, b2)
            gradients = backward(pictures[row], targets[labels[row]], hidden, output, w2)
            for weights, gradient in zip(network, gradients, strict=True):
                weights -= RATE * gradient  # a small step downhill
        answers = forward(test_pictures, w1, b1, w2, b2)[1].argmax(axis=1)
        print(f"Epoch {epoch}: {np.mean(answers == test_labels):.2%} of the test digits are right")


if __name__ == "__main__":
    main()
