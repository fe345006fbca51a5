"""A model as a page of NumPy, which holds only the functions that this network needs."""

import json
import re
from pathlib import Path
from typing import Any

import numpy as np

from playground.data import Category, Encoding, Number
from playground.experiment import AveragePool, BatchNorm, Conv, Dense, GlobalAveragePool, MaxPool, shape_text
from playground.files.export.layers import Stage, stages
from playground.files.export.script import indented, source, write_script
from playground.model import Model

EXAMPLES = 8

FUNCTIONS = {
    "windows": '''
def windows(x, size, stride):
    """The squares of each picture, as rows × height × width × channels × size × size."""
    squares = np.lib.stride_tricks.sliding_window_view(x, (size, size), axis=(1, 2))
    return squares[:, ::stride, ::stride]
''',
    "convolve": '''
def convolve(x, filters, stride=1, border=((0, 0), (0, 0))):
    """Multiply every square by every filter, and add up. The border is of zeros: above, below, left and right."""
    squares = windows(np.pad(x, [(0, 0), *border, (0, 0)]), len(filters), stride)
    return np.einsum("nhwcij,ijcf->nhwf", squares, filters, optimize=True)
''',
    "max_pool": "def max_pool(x, size):\n    return windows(x, size, size).max(axis=(4, 5))",
    "average_pool": "def average_pool(x, size):\n    return windows(x, size, size).mean(axis=(4, 5))",
    "batch_norm": '''
def batch_norm(x, layer):
    """Standardise by the mean and variance met in training, then apply the learned scale and shift."""
    x = (x - saved[f"mean{layer}"]) / np.sqrt(saved[f"variance{layer}"] + 1e-5)
    return x * saved[f"scale{layer}"] + saved[f"shift{layer}"]
''',
    "relu": "def relu(z):\n    return np.maximum(z, 0)",
    "leaky_relu": "def leaky_relu(z):\n    return np.maximum(z, 0.01 * z)",
    "sigmoid": "def sigmoid(z):\n    return np.exp(-np.logaddexp(0, -z))  # 1 / (1 + e^-z), without overflow",
    "softplus": "def softplus(z):\n    return np.logaddexp(0, z)  # log(1 + e^z), without overflow",
    "gelu": "def gelu(z):\n    return z * (1 + np.vectorize(math.erf)(z / math.sqrt(2))) / 2",
    "softmax": """
def softmax(z):
    powers = np.exp(z - z.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)
""",
    "scaled": '''
def scaled(value, feature):
    """A number, on the scale that the network was trained on. The median stands in for a missing one."""
    number = math.nan if value in (None, "") else float(value)
    return [((number if math.isfinite(number) else feature["median"]) - feature["centre"]) / feature["spread"]]
''',
    "plain": """
def plain(text):
    return " ".join(unicodedata.normalize("NFKC", str(text)).split()).casefold().removesuffix(".")
""",
    "one_hot": '''
def one_hot(value, feature):
    """1 for the value's category and 0 for the others. A missing or unseen one is all zeros."""
    categories = [plain(category) for category in feature["categories"]]
    text = None if value is None else plain(value)
    if text not in categories:
        with contextlib.suppress(TypeError, ValueError):
            text = f"{float(text):.15g}"  # so that 4.0 is the category 4
    return [text == category for category in categories]
''',
}

ENCODE_ROWS = '''
def encode(rows):
    """Each row is a list in the order of FEATURES, or a dict by their names."""
    inputs = []
    for row in rows:
        values = [row[feature["name"]] for feature in FEATURES] if isinstance(row, dict) else row
        inputs.append([])
        for value, feature in zip(values, FEATURES, strict=True):
            inputs[-1] += {}
{}
'''
ENCODE_PICTURES = '''
def encode(pictures):
    """Each picture is {} pixels from 0 to 255."""
    return np.reshape(pictures, (len(pictures), {})) / 255
'''
CLASSIFY = '''
def probabilities({rows}):
    """A row for each of them, with a column for each of CLASSES."""
{body}


def predict({rows}):
    return [CLASSES[index] for index in probabilities({rows}).argmax(axis=1)]
'''
REGRESS = '''
def predict({rows}):
    """A number for each of them, in the target's own units."""
    return network(encode({rows}))[:, 0] * TARGET["spread"] + TARGET["centre"]
'''
CHECK = """
if __name__ == "__main__":
    examples, expected = {examples}, saved["expected"]
    np.testing.assert_allclose({answer}(examples), expected, rtol=1e-4, atol={tolerance})
    print(f"All {{len(examples)}} stored examples get the answers that Playground gave.")
"""


def write(model: Model, path: Path) -> list[Path]:
    code, encoding, examples = script(model), model.encoding, _examples(model.encoding)
    about = {
        "classes": encoding.classes,
        "features": [_described(feature) for feature in encoding.features],
        "target": {"name": encoding.target_name, **dict(encoding.target_scaling)},
        "examples": [] if encoding.is_image else examples,
    }
    arrays = {
        **{f"{name}{each.index + 1}": a for each in stages(model) for name, a in each.own(model.weights).items()},
        **({"examples": examples} if encoding.is_image else {}),
        "expected": model.answers(encoding.encode(examples)),
        "about": np.array(json.dumps(about)),
    }
    return write_script(path, code, arrays)


def script(model: Model) -> str:
    rows = "pictures" if model.encoding.is_image else "rows"
    main = [_encode(model.encoding), _network(model), _answers(model, rows), _check(model)]
    functions: list[str] = []
    for name, function in reversed(FUNCTIONS.items()):  # each calls only those before it
        if re.search(rf"\b{name}\(", "".join(main + functions)):
            functions.insert(0, function)
    return source(_header(model, rows, "".join(functions)), *functions, *main)


def _header(model: Model, rows: str, functions: str) -> str:
    names = [
        "" if model.encoding.is_image else 'FEATURES = about["features"]',
        'CLASSES = about["classes"]' if model.classes else 'TARGET = about["target"]',
    ]
    modules = ["json", *(name for name in ("contextlib", "math", "unicodedata") if f"{name}." in functions)]
    imports = [*(f"import {name}" for name in sorted(modules)), "from pathlib import Path"]
    return f'''"""A network of {model.blueprint.parameters:,} parameters, trained in Playground, in plain NumPy.

Import this file and call predict({rows}), or run it to have it check itself.
The weights and names are in the .npz file of the same name: keep the two together.
"""

{indented(imports, 0)}

import numpy as np

saved = dict(np.load(Path(__file__).with_suffix(".npz")))
about = json.loads(str(saved["about"]))
{indented(names, 0)}'''


def _encode(encoding: Encoding) -> str:
    if encoding.is_image:
        return ENCODE_PICTURES.format(shape_text(encoding.input_shape), ", ".join(map(str, encoding.input_shape)))
    calls = sorted({f"{'scaled' if isinstance(f, Number) else 'one_hot'}(value, feature)" for f in encoding.features})
    ending = ["return np.array(inputs, dtype=float)"]
    if encoding.terms:
        terms = ", ".join(encoding.terms).replace("*", " * ").replace("^", "**").replace("sin", "np.sin")
        names = "x1, x2" if len(encoding.features) == 2 else "(x1,)"
        ending = [f"{names} = np.transpose(inputs)", f"return np.column_stack([{terms}])"]
    return ENCODE_ROWS.format(' if "categories" in feature else '.join(calls), indented(ending))


def _network(model: Model) -> str:
    lines = []
    for stage in stages(model):
        if stage.flattens:
            lines.append(f"x = x.reshape(len(x), -1)  # {np.prod(stage.input_shape)}")
        last = stage.index == len(model.experiment.layers)
        if (value := _activated(_layer(stage), model.blueprint.output_activation if last else stage.activation)) != "x":
            lines.append(f"{'return' if last else 'x ='} {value}  # {shape_text(stage.output_shape)}")
    return f'def network(x):\n    """Each comment gives the size of x for one example."""\n{indented(lines)}'


def _layer(stage: Stage) -> str:
    number = stage.index + 1
    weight, bias = f'saved["weight{number}"]', f' + saved["bias{number}"]' * getattr(stage.layer, "bias", False)
    match stage.layer:
        case Dense():
            return f"x @ {weight}{bias}"
        case Conv(stride=stride):
            border = f", border={(stage.border[:2], stage.border[2:])}" * any(stage.border)
            return f"convolve(x, {weight}{f', stride={stride}' * (stride > 1)}{border}){bias}"
        case MaxPool(size=size):
            return f"max_pool(x, {size})"
        case AveragePool(size=size):
            return f"average_pool(x, {size})"
        case GlobalAveragePool():
            return "x.mean(axis=(1, 2))"
        case BatchNorm():
            return f"batch_norm(x, layer={number})"
    return "x"  # dropout acts only in training


def _activated(value: str, activation: str) -> str:
    function = {"tanh": "np.tanh", "sine": "np.sin"}.get(activation, activation.replace("-", "_"))
    return value if activation == "linear" else f"{function}({value})"


def _answers(model: Model, rows: str) -> str:
    if not model.classes:
        return REGRESS.format(rows=rows)
    outputs = f"network(encode({rows}))"
    if model.blueprint.outputs == 1:
        body = [f"second = {outputs}", "return np.hstack([1 - second, second])"]
    elif model.blueprint.output_activation == "sigmoid":
        body = [f"outputs = {outputs}", "return outputs / outputs.sum(axis=1, keepdims=True)"]
    else:
        body = [f"return {outputs if model.blueprint.output_activation == 'softmax' else f'softmax({outputs})'}"]
    return CLASSIFY.format(rows=rows, body=indented(body))


def _check(model: Model) -> str:
    return CHECK.format(
        examples='saved["examples"]' if model.encoding.is_image else 'about["examples"]',
        answer="probabilities" if model.classes else "predict",
        tolerance="1e-4" if model.classes else "1e-4 * abs(expected).max()",
    )


def _described(feature: Number | Category) -> dict[str, Any]:
    if isinstance(feature, Category):
        return {"name": feature.name, "categories": feature.categories}
    return {"name": feature.name, "median": feature.median, **dict(feature.scaling)}


def _examples(encoding: Encoding) -> Any:
    """Made up, so that no row of the user's travels with the model. The last row of a table is all gaps."""
    random = np.random.default_rng(0)
    if encoding.is_image:
        shape = (EXAMPLES, *encoding.input_shape)
        return random.integers(256, size=shape, dtype=np.uint8) * (random.random(shape) < 0.2)

    def cell(feature: Number | Category) -> float | str | None:
        if isinstance(feature, Number):
            return feature.median + feature.scaling.spread * random.normal()
        return feature.categories[random.integers(feature.width)] if feature.width else None

    return [[cell(feature) if row else None for feature in encoding.features] for row in reversed(range(EXAMPLES))]
