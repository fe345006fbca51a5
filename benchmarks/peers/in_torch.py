"""Eager PyTorch with a fused optimiser, channels last and pooling before the activation, on one thread or on all."""

import itertools

import torch
from torch import nn

ACTIVATIONS = {"relu": nn.ReLU, "leaky-relu": nn.LeakyReLU, "sigmoid": nn.Sigmoid, "tanh": nn.Tanh, "gelu": nn.GELU}
OPTIMISERS = {
    "sgd": (torch.optim.SGD, {"fused": True}),
    "momentum": (torch.optim.SGD, {"fused": True, "momentum": 0.9}),
    "rmsprop": (torch.optim.RMSprop, {"foreach": True}),
    "adam": (torch.optim.Adam, {"fused": True}),
}
ALL_THREADS = torch.get_num_threads()


class Flatten(nn.Module):
    """In the order in which channels-last pictures lie in memory, so nothing is copied."""

    def forward(self, x):
        return x.permute(0, 2, 3, 1).flatten(1)


def _modules(blueprint, weights):
    modules = []
    for index, placed in enumerate(blueprint.layers):
        layer, shape = placed.layer, placed.input_shape
        if layer.type == "dropout":
            modules.append(nn.Dropout(layer.rate))
        elif layer.type == "avgpool":
            modules.append(nn.AvgPool2d(layer.size))
        elif layer.type == "maxpool":
            rising = isinstance(modules[-1], nn.ReLU | nn.LeakyReLU | nn.Sigmoid | nn.Tanh)
            modules.insert(len(modules) - rising, nn.MaxPool2d(layer.size))
        else:
            weight = torch.tensor(weights[f"{index}.weight"])
            if layer.type == "dense":
                modules += [Flatten()] * (len(shape) == 3)
                module, weight = nn.Linear(*weight.shape, layer.bias), weight.T
            else:
                before, after = layer.border(shape[0])
                modules += [nn.ZeroPad2d((0, after - before) * 2)] * (after > before)
                module = nn.Conv2d(shape[2], layer.filters, layer.kernel, layer.stride, before, bias=layer.bias)
                weight = weight.permute(3, 2, 0, 1)
            module.weight.data.copy_(weight)
            if layer.bias:
                module.bias.data.copy_(torch.tensor(weights[f"{index}.bias"]))
            modules += [module] if layer.activation == "linear" else [module, ACTIVATIONS[layer.activation]()]
    return modules


def forms(blueprint, training, weights, inputs, labels):
    torch.set_flush_denormal(True)
    network = nn.Sequential(*_modules(blueprint, weights)).to(memory_format=torch.channels_last)
    kind, options = OPTIMISERS[training.optimizer]
    optimiser = kind(network.parameters(), lr=training.learning_rate, **options)
    inputs = torch.from_numpy(inputs)
    batches = list(zip(inputs.movedim(-1, 2) if inputs.ndim == 5 else inputs, torch.tensor(labels).long(), strict=True))
    first_cost = nn.functional.cross_entropy(network.eval()(batches[0][0]), batches[0][1]).item()
    network.train()
    upcoming = itertools.cycle(batches)

    def on(threads):
        def train():
            torch.set_num_threads(threads)
            for x, y in itertools.islice(upcoming, 5):
                optimiser.zero_grad()
                nn.functional.cross_entropy(network(x), y).backward()
                optimiser.step()
            return 5

        return train

    return first_cost, [on(1), on(ALL_THREADS)]
