"""An experiment as a PyTorch program: its network, loss, optimiser and training loop, and nothing else."""

import math
from pathlib import Path

import numpy as np

from playground.data import Dataset, load_dataset
from playground.errors import InputError
from playground.experiment import Augmentation, BatchNorm, Training
from playground.files.export.script import indented, source, write_script
from playground.files.export.torch_layers import modules, state
from playground.model import Model

SINE = "class Sine(nn.Module):\n    def forward(self, z):\n        return torch.sin(z)"
LOAD_WEIGHTS = """
def load_weights(which):
    prefix = f"{which}."
    network.load_state_dict({name.removeprefix(prefix): saved[name] for name in saved if name.startswith(prefix)})
"""
EVALUATE = '''
@torch.no_grad()
def evaluate(part):
    """The cost and the {score} on one part of the data."""
    network.eval()
    inputs, targets = load_rows(part)
    outputs = torch.cat([network(some) for some in inputs.split(1000)])
    return cost(outputs, targets).item(), {formula}.item()


def report(title, parts):
    line = f"{{title:12}}"
    for part in parts:
        part_cost, score = evaluate(part)
        line += f"   {{part}}: cost {{part_cost:.4f}}, {score} {{score:{style}}}"
    print(line)
'''


def write(model: Model, path: Path) -> list[Path]:
    from playground.engine.parameters import first_weights  # Numba takes a while to import

    try:
        dataset = load_dataset(model.experiment.data)
    except InputError as error:
        raise InputError(f"A training loop needs the model's data. {error}") from None
    if dataset.encoding != model.encoding:
        raise InputError(f"{dataset.title} has changed since this model was trained on it.")
    return write_script(path, *program(model, dataset, first_weights(model.blueprint, model.experiment.training.seed)))


def program(model: Model, dataset: Dataset, first: dict[str, np.ndarray]) -> tuple[str, dict[str, np.ndarray]]:
    """The code, and the arrays that it reads."""
    parts = {name: part for name in ("train", "validation", "test") if (part := getattr(dataset, name))}
    arrays = {
        f"{which}.{name}": array
        for which, weights in (("first", first), ("trained", model.weights))
        for name, array in state(model, weights).items()
    }
    for name, part in parts.items():
        inputs = part.inputs.reshape(len(part), *model.encoding.input_shape)
        arrays[f"{name}_inputs"] = np.ascontiguousarray(np.moveaxis(inputs, -1, 1))
        arrays[f"{name}_targets"] = part.targets.astype(np.int64) if model.classes else part.targets
    lines = [code for code, _ in modules(model)]
    code = source(
        _header(model, len(dataset.train)) + ("" if "Sine()" in lines else "\n\n" + _network(lines)),
        *([SINE, _network(lines)] if "Sine()" in lines else []),
        LOAD_WEIGHTS,
        _load_rows(model),
        _distort(model.experiment.training.augmentation, model.encoding.input_shape),
        _cost(model),
        _evaluate(model),
        _train(model, len(dataset.train), [name for name in parts if name != "test"]),
        _main(list(parts)),
    )
    return code, arrays


def _header(model: Model, rows: int) -> str:
    training = model.experiment.training
    imports = ["import copy" * (training.early_stopping != "off"), "from pathlib import Path"]
    return f'''"""A network of {model.blueprint.parameters:,} parameters and its training loop, from Playground.

Install PyTorch and NumPy, and run this file. The .npz file of the same name holds the data, encoded and split,
and two sets of weights: the "first" ones that Playground started from, and the "trained" ones that it reached.
"""

{indented(imports, 0)}

import numpy as np
import torch
from torch import nn
from torch.nn import functional

EPOCHS = {training.epochs}
BATCH_SIZE = {training.batch_rows(rows)}
LEARNING_RATE = {training.learning_rate}

torch.manual_seed({training.seed})
saved = {{name: torch.from_numpy(array) for name, array in np.load(Path(__file__).with_suffix(".npz")).items()}}'''


def _network(lines: list[str]) -> str:
    return f"network = nn.Sequential(\n{indented(f'{line},' for line in lines)}\n)"


def _load_rows(model: Model) -> str:
    inputs = "Pictures as rows × channels × height × width" if model.encoding.is_image else "Scaled inputs"
    targets = "the number of each one's class" if model.classes else "each one's scaled target"
    return f'''def load_rows(part):
    """{inputs}, and {targets}."""
    return saved[f"{{part}}_inputs"]{" / 255" * model.encoding.is_image}, saved[f"{{part}}_targets"]'''


def _cost(model: Model) -> str:
    blueprint = model.blueprint
    smoothing = blueprint.smoothing(model.experiment.training)
    wanted = "targets[:, None]" if blueprint.outputs == 1 else f"functional.one_hot(targets, {blueprint.outputs})"
    lines = [f"wanted = {wanted}{'.float()' * bool(model.classes)}"]
    match blueprint.loss, blueprint.output_activation:
        case "cross-entropy", "softmax":
            option = f", label_smoothing={smoothing}" * bool(smoothing)
            lines = [f"return functional.cross_entropy(outputs, targets{option})  # applies the softmax itself"]
        case "cross-entropy", _:
            lines += [
                f"wanted = wanted * (1 - {smoothing}) + {smoothing} / 2  # label smoothing" * bool(smoothing),
                "return functional.binary_cross_entropy_with_logits(outputs, wanted)  # applies the sigmoid itself",
            ]
        case "hinge", _:
            lines = ["return functional.multi_margin_loss(outputs, targets)"]
        case loss, _:
            lines.append(f"return functional.{'mse_loss' if loss == 'mse' else 'l1_loss'}(outputs, wanted)")
    return f"def cost(outputs, targets):\n{indented(lines)}"


def _evaluate(model: Model) -> str:
    if not model.classes:
        spread = model.encoding.target_spread
        error = "(outputs[:, 0] - targets).square().mean().sqrt()"
        return EVALUATE.format(score="RMSE", formula=f"{spread:.7g} * " * (spread != 1) + error, style=".4g")
    threshold = 0 if model.blueprint.loss == "cross-entropy" else 0.5
    answers = f"(outputs[:, 0] > {threshold})" if model.blueprint.outputs == 1 else "outputs.argmax(dim=1)"
    return EVALUATE.format(score="accuracy", formula=f"({answers} == targets).float().mean()", style=".2%")


def _optimiser(training: Training) -> str:
    momentum = f", momentum={training.momentum}"
    kind, options = {
        "sgd": ("SGD", ""),
        "momentum": ("SGD", momentum),
        "nesterov": ("SGD", momentum + ", nesterov=True" * bool(training.momentum)),
        "adagrad": ("Adagrad", ""),
        "rmsprop": ("RMSprop", ""),
        "adam": ("Adam", ""),
        "adamw": ("AdamW", f", weight_decay={training.weight_decay}"),
    }[training.optimizer]
    return f"optimiser = torch.optim.{kind}(network.parameters(), lr=LEARNING_RATE{options})"


def _schedule(training: Training) -> list[str]:
    if training.schedule == "constant" or not training.epochs:
        return []
    every = math.ceil(training.epochs / 3) if training.step_every == "auto" else training.step_every
    scheduler = {
        "step": f"StepLR(optimiser, {every} * batches, gamma={training.step_factor})",
        "cosine": "CosineAnnealingLR(optimiser, EPOCHS * batches)",
        "one-cycle": "OneCycleLR(optimiser, LEARNING_RATE, EPOCHS * batches, cycle_momentum=False)",
    }[training.schedule]
    return ["batches = len(targets.split(BATCH_SIZE))", f"schedule = torch.optim.lr_scheduler.{scheduler}"]


def _train(model: Model, rows: int, watched: list[str]) -> str:
    training = model.experiment.training
    schedule, penalised, stopping = _schedule(training), bool(training.l1 or training.l2), training.early_stopping
    weighted = "nn.Linear | nn.Conv2d" if model.encoding.is_image else "nn.Linear"
    before = [
        'inputs, targets = load_rows("train")',
        _optimiser(training),
        *schedule,
        f"weights = [layer.weight for layer in network if isinstance(layer, {weighted})]" * penalised,
        'best_cost, best_epoch, best_weights = float("inf"), 0, network.state_dict()' * (stopping != "off"),
        "for epoch in range(1, EPOCHS + 1):",
    ]
    epoch = ["network.train()", "for batch in torch.randperm(len(inputs)).split(BATCH_SIZE):"]
    batch = "distort(inputs[batch])" if training.augmentation else "inputs[batch]"
    step = [
        *_for_single_rows(model, rows),
        f"loss = cost(network({batch}), targets[batch])  # forward: how wrong is it?",
        f"loss = loss + {training.l1} * sum(w.abs().sum() for w in weights)  # L1 penalty" * bool(training.l1),
        f"loss = loss + {training.l2} / 2 * sum(w.square().sum() for w in weights)  # L2 penalty" * bool(training.l2),
        "optimiser.zero_grad()",
        "loss.backward()  # backward: how does each weight change that?",
        "optimiser.step()  # move each weight a little way downhill",
        "schedule.step()" * bool(schedule),
    ]
    after = ["if epoch % max(1, EPOCHS // 10) == 0:", f'    report(f"Epoch {{epoch}}", {_listed(watched)})']
    end = []
    if stopping != "off":
        after += [
            'if (latest := evaluate("validation")[0]) < best_cost:',
            "    best_cost, best_epoch, best_weights = latest, epoch, copy.deepcopy(network.state_dict())",
            f"if epoch - best_epoch >= {stopping}:  # early stopping",
            "    break",
        ]
        end = ["network.load_state_dict(best_weights)"]
    blocks = [indented(before), indented(epoch, 2), indented(step, 3), indented(after, 2), indented(end)]
    return indented(["def train():", *blocks], 0)


def _for_single_rows(model: Model, rows: int) -> list[str]:
    """PyTorch refuses to normalise a batch of one value."""
    batch = model.experiment.training.batch_rows(rows)
    return [
        f"network[{place}].train(len(batch) > 1)  # one row has no spread, so batch norm uses its running one"
        for place, (_, stage) in enumerate(modules(model))
        if stage and isinstance(stage.layer, BatchNorm) and math.prod(stage.input_shape[:-1]) == 1
        if (rows - 1) % batch == 0
    ]


def _distort(amounts: Augmentation, shape: tuple[int, ...]) -> str:
    """The same kinds and amounts of distortion as the engine's, made with what PyTorch has to hand."""
    if not amounts:
        return ""
    pixel = f"torch.tensor([2 / {shape[1]}, 2 / {shape[0]}])"  # a grid runs from -1 to 1
    lines = ["rows = len(pictures)", "matrix = torch.eye(2, 3).repeat(rows, 1, 1)"]
    if amounts.rotation:
        lines += [
            f"angle = between({amounts.rotation}, rows).deg2rad()",
            "matrix[:, :, :2] = torch.stack([angle.cos(), -angle.sin(), angle.sin(), angle.cos()], 1).view(-1, 2, 2)",
        ]
    lines += [
        f"matrix[:, 0, 1] += between({amounts.shear}, rows).deg2rad().tan()  # shear" * bool(amounts.shear),
        f"matrix /= 1 + between({amounts.scale}, rows, 2, 1)  # scale" * bool(amounts.scale),
        f"matrix[:, :, 2] = between({amounts.shift}, rows, 2) * {pixel}  # shift" * bool(amounts.shift),
        "grid = functional.affine_grid(matrix, pictures.shape, align_corners=False)",
    ]
    if amounts.elastic:
        lines += [
            f'bends = functional.interpolate(between({amounts.elastic}, rows, 2, 4, 4), {shape[:2]}, mode="bicubic")',
            f"grid += bends.permute(0, 2, 3, 1) * {pixel}",
        ]
    if amounts.thickness:
        lines += [
            "thicker = functional.max_pool2d(pictures, 3, stride=1, padding=1)",
            f"pictures = pictures.lerp(thicker, between({amounts.thickness / 2}, rows, 1, 1, 1)).clamp(0, 1)",
        ]
    lines.append('return functional.grid_sample(pictures, grid, padding_mode="border", align_corners=False)')
    return f'''def between(limit, *shape):
    return torch.empty(shape).uniform_(-limit, limit)


def distort(pictures):
    """Augmentation: each picture is changed a little, and differently every time."""
{indented(lines)}'''


def _main(parts: list[str]) -> str:
    lines = [
        'load_weights("trained")',
        f'report("Playground", {_listed(parts)})',
        'load_weights("first")',
        "train()",
        f'report("PyTorch", {_listed(parts)})',
    ]
    return f'if __name__ == "__main__":\n{indented(lines)}'


def _listed(parts: list[str]) -> str:
    return str(parts).replace("'", '"')
