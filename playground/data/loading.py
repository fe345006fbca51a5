"""From a source to a data set."""

import csv

import numpy as np

from playground.data.built_in import BUILT_IN, path_of
from playground.data.column import Column
from playground.data.dataset import Dataset, Part, Progress, parts_of, split_rows
from playground.data.encoding import Category, Encoding, Feature, Number, Scaling
from playground.data.idx import read_idx
from playground.experiment import Data
from playground.storage import read_bytes


def load_dataset(data: Data, progress: Progress | None = None) -> Dataset:
    path, title = path_of(data), path_of(data).name
    if built_in := BUILT_IN.get(data.source):
        data, title = built_in.completed(data), built_in.title
    if data.source == "mnist":
        x, y, u, v = (
            read_idx(path / f"{p}-{k}-ubyte.gz") for p in ("train", "t10k") for k in ("images-idx3", "labels-idx1")
        )
        x, u, t = x.reshape(-1, 784).copy(), u.reshape(-1, 784).copy(), y.astype(np.float32)
        encoding = Encoding(image_shape=(28, 28, 1), target_name="digit", classes=tuple("0123456789"))
        return Dataset(
            title, encoding, Part(x[:55000], t[:55000]), Part(x[55000:], t[55000:]), Part(u, v.astype(np.float32))
        )
    columns = [
        Column.of(c[0], c[1:]) for c in zip(*csv.reader(read_bytes(path, 10**8).decode().splitlines()), strict=True)
    ]
    target = next((c for i, c in enumerate(columns, 1) if data.target in (i, c.name)), columns[-1])
    classes = target.labels.names if len(target.strays) or len(target.labels.names) <= 10 else ()
    split = split_rows(target.labels.codes if classes else np.zeros(len(target), np.intp), data)
    used = [c for c in columns if c is not target and not (len(c.strays) and len(c.labels.names) > 50)]
    features: list[Feature] = []
    for column in used:
        if len(column.strays) or column.name in data.categories:
            features.append(Category(name=column.name, categories=column.labels.names))
        else:
            known = column.numbers[split[0]]
            known = known[~np.isnan(known)]
            features.append(
                Number(name=column.name, median=float(np.median(known)), scaling=Scaling.fit(known, data.scale))
            )
    scaling = Scaling() if classes else Scaling.fit(target.numbers[split[0]], data.scale)
    encoding = Encoding(
        features=tuple(features),
        columns=tuple(c.name for c in columns),
        target_name=target.name,
        classes=classes,
        target_scaling=scaling,
    )
    targets = target.labels.codes if classes else scaling.encode(target.numbers)
    return Dataset(title, encoding, *parts_of(encoding.encode_columns(used), targets, split))
