"""Fits an experiment to its data, and finds every reason why the stack cannot work, each with a fix."""

import math

from playground.experiment.blueprint import Blueprint, Placed, Problem, Task, shape_text
from playground.experiment.experiment import Experiment
from playground.experiment.layers import BatchNorm, Conv, Dense, Layer, Shape
from playground.experiment.training import Loss

MAX_PARAMETERS = 50_000_000
MAX_VALUES_PER_ROW = 32_000_000  # over all layers
MAX_MULTIPLICATIONS = 5_000_000_000
MAX_WEIGHT_MEGABYTES = 1000
MAX_NORMALISED_VALUES = 150_000_000  # batch normalisation holds a whole batch in memory


def draw_up(experiment: Experiment, task: Task) -> Blueprint:
    activation, loss = _output_and_loss(experiment, task)
    units = 1 if task.classes == 0 or (task.classes == 2 and activation == "sigmoid") else task.classes
    last = Dense.model_construct(**{**dict(experiment.output), "units": units, "activation": "linear"})
    shape, layers, problems = task.input_shape, [], []
    for index, layer in enumerate([*experiment.layers, last]):
        if problem := _misfit(experiment, index, layer, shape, task):
            problems.append(problem)
            layers.append(Placed(layer, shape, shape, 0))
        else:
            parameters = sum(map(math.prod, layer.parameter_shapes(shape).values()))
            layers.append(Placed(layer, shape, shape := layer.output_shape(shape), parameters))
    problems += filter(
        None,
        [
            _output_problem(experiment, task, activation, loss),
            _size_problem(experiment, layers),
            *_training_problems(experiment, task, layers),
        ],
    )
    return Blueprint(task, tuple(layers), activation, loss, tuple(problems))


def _output_and_loss(experiment: Experiment, task: Task) -> tuple[str, Loss]:
    activation, loss = experiment.output.activation, experiment.training.loss
    if activation == "auto":
        activation = "softmax" if task.classes and loss != "hinge" else "linear"
    if loss == "auto":
        loss = "cross-entropy" if task.classes and activation in ("softmax", "sigmoid") else "mse"
    return activation, loss


def _misfit(experiment: Experiment, index: int, layer: Layer, shape: Shape, task: Task) -> Problem | None:
    if layer.needs_image and len(shape) == 1:
        cause = "this data is a table" if len(task.input_shape) == 1 else "an earlier layer has flattened it"
        reason = f"{layer.title} needs a picture, but {cause}."
        return Problem(index, reason, "Remove this layer", experiment.with_layer(index))
    if (setting := layer.window()) and (size := getattr(layer, setting)) > (side := min(shape[:2])):
        reason = f"Its {size}×{size} window is larger than its {shape_text(shape[:2])} input."
        if isinstance(layer, Conv):
            return Problem(
                index, reason, "Use same padding", experiment.with_layer(index, layer.replace(padding="same"))
            )
        if side == 1:
            return Problem(index, reason, "Remove this layer", experiment.with_layer(index))
        return Problem(index, reason, f"Set the size to {side}", experiment.with_layer(index, layer.replace(size=side)))
    return None


def _output_problem(experiment: Experiment, task: Task, activation: str, loss: Loss) -> Problem | None:
    if not task.classes and loss in ("cross-entropy", "hinge"):
        reason = f"The {loss} loss scores classes, but the target is a number."
        return Problem("training", reason, "Use the mse loss", experiment.with_training(loss="mse"))
    automatic = experiment.with_output(activation="auto")
    if not task.classes and activation == "softmax":
        return Problem("output", "Softmax picks a class, but the target is a number.", "Use a linear output", automatic)
    if loss == "cross-entropy" and activation not in ("softmax", "sigmoid"):
        reason = f"Cross-entropy scores probabilities, which a {activation} output does not give."
        return Problem("output", reason, "Use softmax", automatic)
    if loss == "hinge" and activation == "sigmoid" and task.classes == 2:
        reason = "The hinge loss compares a score per class, but a sigmoid output has a single unit."
        return Problem("output", reason, "Use a linear output", automatic)
    return None


def _size_problem(experiment: Experiment, layers: list[Placed]) -> Problem | None:
    for sizes, limit, noun in [
        ([placed.parameters for placed in layers], MAX_PARAMETERS, "parameters"),
        ([placed.room for placed in layers], MAX_VALUES_PER_ROW, "values for each row"),
        ([placed.multiplications for placed in layers], MAX_MULTIPLICATIONS, "multiplications for each row"),
        ([placed.weight_room * 4 // 10**6 for placed in layers], MAX_WEIGHT_MEGABYTES, "MB of weights in memory"),
    ]:
        if sum(sizes) > limit:
            reason = f"The network has {sum(sizes):,} {noun}; the limit is {limit:,}."
            if not experiment.layers:
                return Problem("output", reason, "Use smaller inputs or fewer classes", experiment)
            index = min(sizes.index(max(sizes)), len(experiment.layers) - 1)
            return Problem(index, reason, "Remove this layer", experiment.with_layer(index))
    return None


def _training_problems(experiment: Experiment, task: Task, layers: list[Placed]) -> list[Problem]:
    training, problems = experiment.training, []
    if training.early_stopping != "off" and not task.validation_rows:
        reason = "Early stopping watches validation rows, and this data has none."
        fixed = experiment.with_training(early_stopping="off")
        problems.append(Problem("training", reason, "Turn early stopping off", fixed))
    if training.augmentation and len(task.input_shape) == 1:
        reason = "Augmentation distorts pictures, but this data is a table."
        fixed = experiment.with_training(augmentation={})
        problems.append(Problem("training", reason, "Turn augmentation off", fixed))
    normalising = [index for index, layer in enumerate(experiment.layers) if isinstance(layer, BatchNorm)]
    cap = max(1, MAX_NORMALISED_VALUES // sum(placed.room for placed in layers))
    if normalising and training.batch_rows(task.training_rows) > cap:
        reason = f"Batch norm holds a whole batch in memory, which here allows {cap:,} rows."
        fixed = experiment.with_training(batch_size=cap)
        problems.append(Problem(normalising[0], reason, f"Set the batch size to {cap:,}", fixed))
    return problems
