"""JAX with the whole loop in one `lax.scan` or, since XLA convolves slowly inside a loop, one jitted step at a time."""

import functools
import itertools

import jax
import jax.numpy as jnp
from jax import lax

ACTIVATIONS = {
    "linear": lambda z: z,
    "relu": jax.nn.relu,
    "leaky-relu": jax.nn.leaky_relu,
    "sigmoid": jax.nn.sigmoid,
    "tanh": jnp.tanh,
    "gelu": functools.partial(jax.nn.gelu, approximate=False),
}


def _cost(blueprint, weights, x, labels, key):
    waiting = "linear"
    for index, placed in enumerate(blueprint.layers):
        layer = placed.layer
        if layer.type != "maxpool" or waiting == "gelu":
            x, waiting = ACTIVATIONS[waiting](x), getattr(layer, "activation", "linear")
        if layer.type == "dense":
            x = x.reshape(len(x), -1) @ weights[f"{index}.weight"]
        elif layer.type == "conv":
            strides, layout = (layer.stride,) * 2, ("NHWC", "HWIO", "NHWC")
            x = lax.conv_general_dilated(
                x, weights[f"{index}.weight"], strides, layer.padding.upper(), None, None, layout
            )
        elif layer.type in ("maxpool", "avgpool"):
            window, largest = (1, layer.size, layer.size, 1), layer.type == "maxpool"
            x = lax.reduce_window(
                x, -jnp.inf if largest else 0.0, lax.max if largest else lax.add, window, window, "VALID"
            )
            x = x if largest else x / layer.size**2
        elif key is not None:
            x = jnp.where(jax.random.bernoulli(jax.random.fold_in(key, index), 1 - layer.rate, x.shape), x, 0)
            x /= 1 - layer.rate
        if f"{index}.bias" in weights:
            x += weights[f"{index}.bias"]
    return -(jax.nn.log_softmax(x) * jax.nn.one_hot(labels, x.shape[1])).sum() / len(x)


def _update(training, step, w, g, moments):
    rate = training.learning_rate
    if training.optimizer == "sgd":
        return w - rate * g, ()
    if training.optimizer == "momentum":
        m = 0.9 * moments[0] + g
        return w - rate * m, (m,)
    if training.optimizer == "rmsprop":
        v = 0.99 * moments[0] + 0.01 * g * g
        return w - rate * g / (jnp.sqrt(v) + 1e-8), (v,)
    m, v = 0.9 * moments[0] + 0.1 * g, 0.999 * moments[1] + 0.001 * g * g
    return w - rate / (1 - 0.9**step) * m / (jnp.sqrt(v) * (1 - 0.999**step) ** -0.5 + 1e-8), (m, v)


def forms(blueprint, training, weights, inputs, labels):
    weights = {name: jnp.array(array) for name, array in weights.items()}
    count = {"sgd": 0, "adam": 2}.get(training.optimizer, 1)
    state = jnp.int32(1), weights, {name: tuple(jnp.zeros_like(w) for _ in range(count)) for name, w in weights.items()}
    first_cost = float(jax.jit(functools.partial(_cost, blueprint))(weights, inputs[0], labels[0], None))

    def one_step(state, batch):
        step, weights, moments = state
        gradients = jax.grad(functools.partial(_cost, blueprint))(weights, *batch, jax.random.key(step))
        moved = {name: _update(training, step, weights[name], gradients[name], moments[name]) for name in weights}
        return (step + 1, *({name: pair[i] for name, pair in moved.items()} for i in (0, 1))), None

    # Enough steps in a call that its overhead is lost, and few enough that a large network soon returns.
    steps = max(20, min(20_000, 20_000_000 // (blueprint.parameters + inputs[0].size)))
    stacked = tuple(jnp.array(array[[i % len(array) for i in range(steps)]]) for array in (inputs, labels))
    scan = jax.jit(lambda state, batches: lax.scan(one_step, state, batches)[0], donate_argnums=0)
    single = jax.jit(one_step, donate_argnums=0)
    upcoming = itertools.cycle([(jnp.array(x), jnp.array(y)) for x, y in zip(inputs[:50], labels, strict=False)])

    def scanning():
        nonlocal state
        state = jax.block_until_ready(scan(state, stacked))
        return steps

    def stepping():
        nonlocal state
        for batch in itertools.islice(upcoming, 5):
            state, _ = single(state, batch)
        jax.block_until_ready(state)
        return 5

    convolving = any(placed.layer.type == "conv" for placed in blueprint.layers)
    return first_cost, [stepping] if convolving else [scanning, stepping]
