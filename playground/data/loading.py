"""From a source to a data set. Whatever is fitted here is fitted on training rows alone."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from playground.data.checks import check
from playground.data.dataset import Dataset, Part, Unpainted, with_terms
from playground.data.digits.handwriting import is_centred_ink
from playground.data.digits.penmanship import generated_note, generated_rows
from playground.data.encoding import Category, Encoding, Feature, Inputs, Number, Scaling
from playground.data.fingerprint import fingerprint_of
from playground.data.images.albums import Album
from playground.data.notes import Note
from playground.data.preview import Preview, read_preview
from playground.data.progress import Progress, stage, unwatched
from playground.data.splitting import TEST, TRAIN, VALIDATION, Split, bands_of, fold_of, split_around
from playground.data.tables.column import Floats, Indices, on_all_cores
from playground.data.tables.roles import Profile
from playground.errors import InputError
from playground.experiment import Data

MAX_INPUTS = 50_000
MAX_VALUES = 500_000_000  # rows × inputs
FEWEST_TO_SPLIT = 20
MAX_FOLDS = 20

_MNIST_PARTS = (slice(55_000), slice(55_000, 60_000), slice(60_000, None))


def load_dataset(data: Data, progress: Progress | None = None) -> Dataset:
    progress = progress or unwatched
    preview = read_preview(data, stage(progress, 0, 0.8))
    if preview.problem:
        raise InputError(preview.problem)
    dataset = (
        _mnist(preview, preview.album)
        if data.source == "mnist" and preview.album
        else _prepared(preview, stage(progress, 0.8, 1))
    )
    progress(1.0)
    dataset = replace(with_terms(dataset, data.features), fingerprint=fingerprint_of(data))
    if not dataset.train:
        raise Unpainted(dataset)
    return dataset


def load_folds(data: Data, folds: int) -> list[Dataset]:
    """For cross-validation: each fold validates in turn, with an encoding fitted on the others. No test row is used."""
    whole = load_dataset(data)
    rows = len(whole.train) + len(whole.validation or ())
    most = min(MAX_FOLDS, rows, MAX_VALUES // (rows * whole.train.inputs.shape[1]))
    if whole.encoding.is_image or most < 2:
        raise InputError(f"Folds are for tables of up to {MAX_VALUES // 2:,} values, which {whole.title} is not.")
    if not 2 <= folds <= most:
        raise InputError(f"{whole.title} can be cut into 2 to {most} folds, not {folds}.")
    preview = read_preview(data)
    return [with_terms(_prepared(preview, unwatched, (fold, folds)), data.features) for fold in range(folds)]


def _mnist(preview: Preview, album: Album) -> Dataset:
    inputs, targets = album.pixels.reshape(preview.rows, -1), album.labels.values.astype(np.float32)
    encoding = Encoding(
        image_shape=preview.image_shape, centred_ink=True, target_name="digit", classes=tuple("0123456789")
    )
    train, validation, test = (
        Part(inputs[rows], targets[rows], np.arange(len(targets))[rows]) for rows in _MNIST_PARTS
    )
    if not (count := preview.data.generated):
        return Dataset(preview.title, encoding, train, validation, test)
    return Dataset(preview.title, encoding, train + generated_rows(count), validation, test, (generated_note(count),))


def _prepared(preview: Preview, progress: Progress, fold: tuple[int, int] | None = None) -> Dataset:
    data, target, album, notes = preview.data, preview.target.column, preview.album, list(preview.notes)
    classes = preview.classes
    rows = np.flatnonzero(target.labels.codes >= 0 if classes else ~np.isnan(target.numbers))
    usual = Data(source=data.source)
    if (
        preview.parts is None
        and len(rows) < FEWEST_TO_SPLIT
        and (data.validation, data.test) == (usual.validation, usual.test)
    ):
        data = data.replace(validation=0, test=0)
        notes.append(Note("no split", f"With fewer than {FEWEST_TO_SPLIT} rows, none is held back: all of them train."))
    strata = np.zeros(preview.rows, np.intp)
    strata[rows] = target.labels.codes[rows] if classes else bands_of(target.numbers[rows])
    if preview.parts is None:
        split = split_around(rows, strata[rows], album.parts[rows] if album else None, data)
    else:
        split = rows[preview.parts == TRAIN], rows[preview.parts == VALIDATION], rows[preview.parts == TEST]
    if fold:
        split = fold_of(split, strata, *fold)
    training = np.flatnonzero(np.bincount(split[0]))  # in the file's order, which is quicker to gather
    scaling = Scaling() if classes else Scaling.fit(target.name, target.numbers[training], data.scale)
    encoding = Encoding(
        columns=tuple(preview.table.names if preview.table else ()),
        target_name=target.name,
        classes=classes,
        target_scaling=scaling,
    )
    order = np.concatenate(split)
    if album:
        centred = is_centred_ink(album.pixels[split[0][:200]])
        names = tuple(profile.name for profile in preview.features)
        encoding = encoding.replace(image_shape=preview.image_shape, centred_ink=centred, pixel_columns=names)
        inputs: Inputs = album.pixels.reshape(preview.rows, -1).take(order, axis=0)
    else:
        values = len(training) * len(preview.features)
        features = on_all_cores(lambda profile: _fitted(profile, training, data), preview.features, values)
        progress(0.4)
        encoding = encoding.replace(features=features)
        _check_size(encoding, preview.rows)
        inputs = encoding.encode_columns([profile.column for profile in preview.features], order)
    progress(0.8)
    targets = target.labels.codes if classes else scaling.encode(target.numbers)
    columns = (target,) if album else tuple(profile.column for profile in preview.columns)
    dataset = Dataset(preview.title, encoding, *_parts(inputs, targets, split), columns=columns)
    return replace(dataset, notes=(*notes, *(check(dataset) if preview.parts is None and not fold else ())))


def _parts(inputs: Inputs, targets: NDArray[np.generic], split: Split) -> tuple[Part, Part | None, Part | None]:
    """The inputs are those of the three parts, one after another."""
    stretches: list[np.ndarray] = np.split(inputs, np.cumsum([len(rows) for rows in split[:2]]))
    train, validation, test = (
        Part(some, targets[rows].astype(np.float32), rows) for some, rows in zip(stretches, split, strict=True)
    )
    return train, validation or None, test or None


def _fitted(profile: Profile, training: Indices, data: Data) -> Feature:
    if profile.type == "category":
        labels = profile.column.labels
        seen = np.flatnonzero(np.bincount(labels.codes[training] + 1)[1:])
        return Category(name=profile.name, categories=tuple(labels.names[code] for code in seen))
    known = profile.column.numbers[training]
    if (gaps := np.isnan(known)).any():
        known = known[~gaps]
    scaling = Scaling.fit(profile.name, known, data.scale)
    return Number(name=profile.name, median=_median(known), scaling=scaling)


def _median(known: Floats) -> float:
    """Reorders the numbers. Finding the middle one and then its neighbour is far quicker than NumPy's median."""
    if not len(known):
        return 0.0
    known.partition(middle := len(known) // 2)
    return float(known[middle] if len(known) % 2 else (known[middle] + known[:middle].max()) / 2)


def _check_size(encoding: Encoding, rows: int) -> None:
    (inputs,) = encoding.input_shape
    if not inputs:
        raise InputError("The features are empty in every training row.")
    if inputs > MAX_INPUTS or inputs * rows > MAX_VALUES:
        widest = max(encoding.features, key=lambda feature: feature.width)
        raise InputError(
            f"The table makes {inputs:,} inputs for each of {rows:,} rows; the limits are {MAX_INPUTS:,} inputs and "
            f'{MAX_VALUES:,} values in all. "{widest.name}" alone takes {widest.width:,}.'
        )
