"""The same interface as `Reference`, on PyTorch's own layers, losses and optimisers."""

import numpy as np
import torch
from torch.nn import functional

from tests.engine.reference import same_padding, wanted

ACTIVATIONS = {
    "linear": lambda z: z,
    "relu": functional.relu,
    "leaky-relu": functional.leaky_relu,
    "sigmoid": torch.sigmoid,
    "tanh": torch.tanh,
    "softplus": functional.softplus,
    "gelu": functional.gelu,
    "sine": torch.sin,
    "softmax": lambda z: functional.softmax(z, dim=1),
}


def optimiser(training, parameters):
    kind, options = {
        "sgd": (torch.optim.SGD, {}),
        "momentum": (torch.optim.SGD, {"momentum": training.momentum}),
        "nesterov": (torch.optim.SGD, {"momentum": training.momentum, "nesterov": True}),
        "adagrad": (torch.optim.Adagrad, {}),
        "rmsprop": (torch.optim.RMSprop, {}),
        "adam": (torch.optim.Adam, {}),
        "adamw": (torch.optim.AdamW, {"weight_decay": training.weight_decay}),
    }[training.optimizer]
    return kind(parameters, lr=training.learning_rate, **options)


def channels_first(x):
    return x.permute(0, 3, 1, 2) if x.ndim == 4 else x


def step_through(layer, x, own, training, masks):
    match layer.type:
        case "dense":
            flat = (x.permute(0, 2, 3, 1) if x.ndim == 4 else x).flatten(1)
            return functional.linear(flat, own["weight"].T, own.get("bias"))
        case "conv":
            if layer.padding == "same":
                x = functional.pad(x, [p for n in x.shape[:1:-1] for p in same_padding(n, layer.kernel, layer.stride)])
            return functional.conv2d(x, own["weight"].permute(3, 2, 0, 1).contiguous(), own.get("bias"), layer.stride)
        case "maxpool":
            return functional.max_pool2d(x, layer.size)
        case "avgpool":
            return functional.avg_pool2d(x, layer.size)
        case "globalavgpool":
            return functional.adaptive_avg_pool2d(x, 1).flatten(1)
        case "batchnorm":
            measured = training and x.numel() > x.shape[1]
            return functional.batch_norm(
                x.contiguous(), own["mean"], own["variance"], own["scale"], own["shift"], measured
            )
    return x * channels_first(torch.tensor(next(masks))) if training else x


class TorchReference:
    def __init__(self, blueprint, training, weights):
        self.blueprint, self.training = blueprint, training
        self._tensors = {
            name: torch.tensor(array, dtype=torch.float64, requires_grad=not name.endswith(("mean", "variance")))
            for name, array in weights.items()
        }
        self._learned = {name: tensor for name, tensor in self._tensors.items() if tensor.requires_grad}
        self._optimiser = optimiser(training, list(self._learned.values()))

    @property
    def weights(self):
        return {name: tensor.detach().numpy() for name, tensor in self._tensors.items()}

    def _logits(self, x, training, masks=()):
        x, masks = channels_first(torch.tensor(x).double().reshape(-1, *self.blueprint.task.input_shape)), iter(masks)
        for index, placed in enumerate(self.blueprint.layers):
            own = {name.split(".")[1]: t for name, t in self._tensors.items() if name.startswith(f"{index}.")}
            x = step_through(placed.layer, x, own, training, masks)
            x = ACTIVATIONS[getattr(placed.layer, "activation", "linear")](x)
        return x

    def outputs(self, x):
        return ACTIVATIONS[self.blueprint.output_activation](self._logits(x, training=False)).detach().numpy()

    def cost_and_gradients(self, x, targets, masks=(), training=True):
        z, activation, smoothing = (
            self._logits(x, training, masks),
            self.blueprint.output_activation,
            self.training.label_smoothing,
        )
        y, t, labels = (
            ACTIVATIONS[activation](z),
            torch.tensor(wanted(targets, z.shape[1])),
            torch.tensor(targets).long(),
        )
        match self.blueprint.loss:
            case "cross-entropy" if activation == "softmax":
                cost = functional.cross_entropy(z, labels, label_smoothing=smoothing)
            case "cross-entropy":
                cost = functional.binary_cross_entropy_with_logits(z, t * (1 - smoothing) + smoothing / 2)
            case "hinge":
                cost = functional.multi_margin_loss(y, labels)
            case name:
                cost = {"mse": functional.mse_loss, "mae": functional.l1_loss}[name](y, t)
        gradients = torch.autograd.grad(cost, list(self._learned.values()))
        return cost.item(), {name: g.numpy() for name, g in zip(self._learned, gradients, strict=True)}

    def update(self, gradients):
        for name, tensor in self._learned.items():
            w = tensor.detach().numpy()
            penalty = self.training.l1 * np.sign(w) + self.training.l2 * w if name.endswith("weight") else 0
            tensor.grad = torch.tensor(gradients[name] + penalty)
        self._optimiser.step()
