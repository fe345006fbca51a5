"""The engine's mathematics again, in plain float64 NumPy. It shares no code with the engine."""

import math

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

erf = np.vectorize(math.erf)


def sigmoid(z):
    return np.exp(-np.logaddexp(0, -z))


ACTIVATIONS = {
    "linear": (lambda z: z, np.ones_like),
    "relu": (lambda z: np.maximum(z, 0), lambda z: 1.0 * (z > 0)),
    "leaky-relu": (lambda z: np.maximum(z, 0.01 * z), lambda z: np.where(z > 0, 1, 0.01)),
    "sigmoid": (sigmoid, lambda z: sigmoid(z) * sigmoid(-z)),
    "tanh": (np.tanh, lambda z: 1 - np.tanh(z) ** 2),
    "softplus": (lambda z: np.logaddexp(0, z), sigmoid),
    "gelu": (
        lambda z: z * (1 + erf(z / 2**0.5)) / 2,
        lambda z: (1 + erf(z / 2**0.5)) / 2 + z * np.exp(-z * z / 2) / math.tau**0.5,
    ),
    "sine": (np.sin, np.cos),
}


def log_softmax(z):
    return z - np.logaddexp.reduce(z, axis=1, keepdims=True)


def activate(name, z):
    """Like every step here, returns its result and a function from the result's gradient to the input's."""
    if name == "softmax":
        y = np.exp(log_softmax(z))
        return y, lambda dy: y * (dy - (dy * y).sum(axis=1, keepdims=True))
    value, slope = ACTIVATIONS[name]
    return value(z), lambda dy: dy * slope(z)


def dense(x, own, gradients):
    flat = x.reshape(len(x), -1)

    def back(dy):
        gradients.update(weight=flat.T @ dy, bias=dy.sum(axis=0))
        return (dy @ own["weight"].T).reshape(x.shape)

    return flat @ own["weight"] + own.get("bias", 0), back


def same_padding(length, kernel, stride):
    total = max(kernel - (length % stride or stride), 0)
    return total // 2, total - total // 2


def conv(x, own, gradients, layer):
    k, s = layer.kernel, layer.stride
    pads = [same_padding(n, k, s) if layer.padding == "same" else (0, 0) for n in x.shape[1:3]]
    padded = np.pad(x, [(0, 0), *pads, (0, 0)])
    patches = sliding_window_view(padded, (k, k), axis=(1, 2))[:, ::s, ::s]

    def back(dy):
        gradients.update(weight=np.einsum("nhwcij,nhwf->ijcf", patches, dy, optimize=True), bias=dy.sum(axis=(0, 1, 2)))
        dx = np.zeros_like(padded)
        for i, j in np.ndindex(k, k):
            dx[:, i::s, j::s][:, : dy.shape[1], : dy.shape[2]] += dy @ own["weight"][i, j].T
        return dx[:, pads[0][0] :, pads[1][0] :][:, : x.shape[1], : x.shape[2]]

    return np.einsum("nhwcij,ijcf->nhwf", patches, own["weight"], optimize=True) + own.get("bias", 0), back


def pool(x, size, largest):
    windows = sliding_window_view(x, (size, size), axis=(1, 2))[:, ::size, ::size]
    flat = windows.reshape(*windows.shape[:4], -1)
    shares = np.eye(size * size)[flat.argmax(axis=-1)] if largest else np.full(flat.shape, 1 / size**2)

    def back(dy):
        dx = np.zeros_like(x)
        for place, (i, j) in enumerate(np.ndindex(size, size)):
            dx[:, i::size, j::size][:, : dy.shape[1], : dy.shape[2]] = dy * shares[..., place]
        return dx

    return (flat * shares).sum(axis=-1), back


def batch_norm(x, own, gradients, training):
    axes, count = tuple(range(x.ndim - 1)), x.size // x.shape[-1]
    measured = training and count > 1
    mean, variance = (x.mean(axes), x.var(axes)) if measured else (own["mean"].copy(), own["variance"].copy())
    if measured:
        own["mean"] += 0.1 * (mean - own["mean"])
        own["variance"] += 0.1 * (x.var(axes, ddof=1) - own["variance"])
    spread = np.sqrt(variance + 1e-5)
    normal = (x - mean) / spread

    def back(dy):
        gradients.update(scale=(dy * normal).sum(axes), shift=dy.sum(axes))
        return own["scale"] / spread * (dy - measured * (dy.mean(axes) + normal * (dy * normal).mean(axes)))

    return normal * own["scale"] + own["shift"], back


def step_through(layer, x, own, gradients, training, masks):
    match layer.type:
        case "dense":
            return dense(x, own, gradients)
        case "conv":
            return conv(x, own, gradients, layer)
        case "maxpool" | "avgpool":
            return pool(x, layer.size, largest=layer.type == "maxpool")
        case "globalavgpool":
            return x.mean(axis=(1, 2)), lambda dy: np.ones_like(x) * dy[:, None, None] / (x.shape[1] * x.shape[2])
        case "batchnorm":
            return batch_norm(x, own, gradients, training)
    mask = next(masks) if training else 1
    return x * mask, lambda dy: dy * mask


def wanted(targets, outputs):
    return targets[:, None].astype(float) if outputs == 1 else np.eye(outputs)[targets.astype(int)]


def loss(name, activation, z, targets, smoothing):
    """The mean cost, and its gradient with respect to z."""
    y, back = activate(activation, z)
    t = wanted(targets, z.shape[1])
    if name == "cross-entropy" and activation == "softmax":
        t = t * (1 - smoothing) + smoothing / z.shape[1]
        return -(t * log_softmax(z)).sum() / len(z), (y - t) / len(z)
    if name == "cross-entropy":
        t = t * (1 - smoothing) + smoothing / 2
        return (np.logaddexp(0, z) - t * z).mean(), (y - t) / z.size
    if name == "mse":
        return ((y - t) ** 2).mean(), back(2 * (y - t) / z.size)
    if name == "mae":
        return abs(y - t).mean(), back(np.sign(y - t) / z.size)
    shortfall = np.maximum(1 + y - (y * t).sum(axis=1, keepdims=True), 0) * (1 - t)
    pushes = 1.0 * (shortfall > 0)
    return shortfall.mean(), back((pushes - t * pushes.sum(axis=1, keepdims=True)) / z.size)


class Reference:
    def __init__(self, blueprint, training, weights):
        self.blueprint, self.training = blueprint, training
        self.weights = {name: array.astype(float) for name, array in weights.items()}
        self._m, self._v, self._steps = dict.fromkeys(weights, 0), dict.fromkeys(weights, 0), 0

    def _logits(self, x, training, masks=()):
        x, masks, backs, gradients = x.reshape(-1, *self.blueprint.task.input_shape).astype(float), iter(masks), [], []
        for index, placed in enumerate(self.blueprint.layers):
            own = {name.split(".")[1]: a for name, a in self.weights.items() if name.startswith(f"{index}.")}
            gradients.append({})
            x, back = step_through(placed.layer, x, own, gradients[-1], training, masks)
            x, activation_back = activate(getattr(placed.layer, "activation", "linear"), x)
            backs += [back, activation_back]
        return x, backs, gradients

    def outputs(self, x):
        return activate(self.blueprint.output_activation, self._logits(x, training=False)[0])[0]

    def cost_and_gradients(self, x, targets, masks=(), training=True):
        z, backs, gradients = self._logits(x, training, masks)
        cost, dz = loss(
            self.blueprint.loss, self.blueprint.output_activation, z, targets, self.training.label_smoothing
        )
        for back in reversed(backs):
            dz = back(dz)
        named = {f"{index}.{name}": g for index, own in enumerate(gradients) for name, g in own.items()}
        return cost, {name: g for name, g in named.items() if name in self.weights}

    def update(self, gradients):
        settings, rate = self.training, self.training.learning_rate
        self._steps += 1
        for name, g in gradients.items():
            w, m, v = self.weights[name], self._m[name], self._v[name]
            if name.endswith("weight"):
                g = g + settings.l1 * np.sign(w) + settings.l2 * w
            if settings.optimizer in ("momentum", "nesterov"):
                m = settings.momentum * m + g
                g = m if settings.optimizer == "momentum" else g + settings.momentum * m
            elif settings.optimizer == "adagrad":
                v = v + g**2
                g = g / (np.sqrt(v) + 1e-10)
            elif settings.optimizer == "rmsprop":
                v = 0.99 * v + 0.01 * g**2
                g = g / (np.sqrt(v) + 1e-8)
            elif settings.optimizer in ("adam", "adamw"):
                m, v = 0.9 * m + 0.1 * g, 0.999 * v + 0.001 * g**2
                g = m / (1 - 0.9**self._steps) / (np.sqrt(v / (1 - 0.999**self._steps)) + 1e-8)
            w -= rate * (g + (settings.weight_decay * w if settings.optimizer == "adamw" else 0))
            self._m[name], self._v[name] = m, v
