"""How a network is trained."""

from typing import Annotated, Any, Literal

from playground.experiment.settings import Setting, Value

Loss = Literal["cross-entropy", "mse", "mae", "hinge"]
Optimizer = Literal["sgd", "momentum", "nesterov", "adagrad", "rmsprop", "adam", "adamw"]
Schedule = Literal["constant", "step", "cosine", "one-cycle"]

MAX_EPOCHS = 1_000_000_000
MAX_SEED = 2**32 - 1


class Augmentation(Value):
    """Random distortions of each training picture, drawn anew at every step. Each setting is the largest amount."""

    shift: Annotated[float, Setting("Shift", "Moves a picture by up to this many pixels.", 0, 100, live=True)] = 0.0
    rotation: Annotated[float, Setting("Rotation", "Turns it by up to this many degrees.", 0, 180, live=True)] = 0.0
    scale: Annotated[
        float, Setting("Scale", "Stretches or shrinks its width and its height by up to this share.", 0, 0.9, live=True)
    ] = 0.0
    shear: Annotated[float, Setting("Shear", "Slants it by up to this many degrees.", 0, 60, live=True)] = 0.0
    elastic: Annotated[
        float, Setting("Elastic", "Bends it like rubber, moving parts by up to this many pixels.", 0, 20, live=True)
    ] = 0.0
    thickness: Annotated[
        float,
        Setting(
            "Thickness",
            "Thickens light strokes by up to this many pixels, or thins them by half that.",
            0,
            8,
            live=True,
        ),
    ] = 0.0

    def __bool__(self) -> bool:
        return any(amount for _, amount in self)


class Training(Value):
    optimizer: Annotated[Optimizer, Setting("Optimiser", "The rule that turns gradients into changes of weight.")] = (
        "adam"
    )
    learning_rate: Annotated[
        float,
        Setting(
            "Learning rate",
            "The size of each step. Too small crawls; too large overshoots.",
            0,
            1_000_000,
            live=True,
            logarithmic=True,
        ),
    ] = 0.003
    batch_size: Annotated[
        int | Literal["all"],
        Setting("Batch size", "How many rows each step learns from.", 1, 1_000_000_000, live=True, logarithmic=True),
    ] = 32
    epochs: Annotated[
        int,
        Setting(
            "Epochs", "How many times to go through the training rows.", 0, MAX_EPOCHS, live=True, logarithmic=True
        ),
    ] = 100
    loss: Annotated[
        Literal["auto"] | Loss,
        Setting("Loss", "How wrong answers are scored. Auto is cross-entropy for classes, else mse.", rare=True),
    ] = "auto"
    label_smoothing: Annotated[
        float,
        Setting(
            "Label smoothing",
            "The share of each label spread over all classes, to discourage overconfidence.",
            0,
            1,
            live=True,
            rare=True,
            needs=("loss", ("auto", "cross-entropy")),
        ),
    ] = 0.0
    momentum: Annotated[
        float,
        Setting(
            "Momentum",
            "The share of the last step that carries into the next.",
            0,
            0.9999,
            live=True,
            rare=True,
            needs=("optimizer", ("momentum", "nesterov")),
        ),
    ] = 0.9
    weight_decay: Annotated[
        float,
        Setting(
            "Weight decay",
            "AdamW shrinks every parameter by this times the learning rate at each step.",
            0,
            100,
            live=True,
            rare=True,
            logarithmic=True,
            needs=("optimizer", ("adamw",)),
        ),
    ] = 0.01
    l1: Annotated[
        float,
        Setting("L1 penalty", "Pulls weights to exactly zero.", 0, 100, live=True, rare=True, logarithmic=True),
    ] = 0.0
    l2: Annotated[
        float,
        Setting("L2 penalty", "Keeps weights small.", 0, 100, live=True, rare=True, logarithmic=True),
    ] = 0.0
    schedule: Annotated[
        Schedule, Setting("Schedule", "How the learning rate changes over the planned epochs.", live=True, rare=True)
    ] = "constant"
    step_every: Annotated[
        int | Literal["auto"],
        Setting(
            "Drop every",
            "The epochs between drops of the rate. Auto is a third of the run.",
            1,
            MAX_EPOCHS,
            live=True,
            rare=True,
            logarithmic=True,
            needs=("schedule", ("step",)),
        ),
    ] = "auto"
    step_factor: Annotated[
        float,
        Setting(
            "Drop to",
            "What each drop multiplies the rate by.",
            0,
            1,
            live=True,
            rare=True,
            needs=("schedule", ("step",)),
        ),
    ] = 0.1
    early_stopping: Annotated[
        int | Literal["off"],
        Setting(
            "Early stopping",
            "Stop after this many epochs with no better validation cost, and keep the best weights.",
            1,
            MAX_EPOCHS,
            live=True,
            rare=True,
        ),
    ] = "off"
    seed: Annotated[
        int, Setting("Seed", "Fixes the first weights, the order of rows and dropout.", 0, MAX_SEED, rare=True)
    ] = 0
    augmentation: Augmentation = Augmentation()

    def structure(self) -> dict[str, Any]:
        return {name: value for name, value in super().structure().items() if name != "augmentation"}

    def batch_rows(self, training_rows: int) -> int:
        return training_rows if self.batch_size == "all" else min(self.batch_size, training_rows)
