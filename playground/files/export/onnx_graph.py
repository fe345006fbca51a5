"""A model as an ONNX graph that takes raw values. docs/export.md describes its inputs and outputs."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from onnx import ModelProto, NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper

from playground.data import Category, Encoding, Number
from playground.data.terms import RECIPES
from playground.experiment import AveragePool, BatchNorm, Conv, Dense, GlobalAveragePool, MaxPool
from playground.files.export.layers import Stage, stages
from playground.model import Model
from playground.storage import write_atomically

OPSET, ML_OPSET, IR_VERSION = 20, 2, 9
ML = "ai.onnx.ml"
ACTIVATIONS = {
    "relu": "Relu",
    "leaky-relu": "LeakyRelu",
    "sigmoid": "Sigmoid",
    "tanh": "Tanh",
    "softplus": "Softplus",
    "gelu": "Gelu",
    "sine": "Sin",
}


class Graph:
    """Each method returns the name of the value that it has added."""

    def __init__(self) -> None:
        self.inputs: list[ValueInfoProto] = []
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def input(self, name: str, kind: int, *shape: int) -> str:
        self.inputs.append(helper.make_tensor_value_info(name, kind, ["rows", *shape]))
        return name

    def constant(self, value: Any, kind: type = np.float32, name: str = "") -> str:
        self.constants.append(numpy_helper.from_array(np.asarray(value, kind), name or f"c{len(self.constants)}"))
        return self.constants[-1].name

    def add(self, operator: str, *inputs: str, **attributes: Any) -> str:
        name = f"{operator.lower()}{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [name], name, **attributes))
        return name

    def columns(self, x: str, count: int) -> list[str]:
        names = [f"{x}.{place}" for place in range(count)]
        self.nodes.append(helper.make_node("Split", [x], names, axis=1, num_outputs=count))
        return names


def write(model: Model, path: Path) -> list[Path]:
    write_atomically(path, build(model).SerializeToString())
    return [path]


def build(model: Model) -> ModelProto:
    graph, encoding = Graph(), model.encoding
    x = _pixels(graph, encoding) if encoding.is_image else _features(graph, encoding)
    x = _terms(graph, x, encoding) if encoding.terms else x
    for stage in stages(model):
        x = _activated(graph, _layer(graph, x, stage, model), stage.activation)
    (_probabilities if model.classes else _prediction)(graph, x, model)
    name, shape = ("probabilities", ["rows", len(model.classes)]) if model.classes else ("prediction", ["rows"])
    graph.nodes[-1].output[0] = name
    output = helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)  # type: ignore[arg-type]
    uses_ml = any(node.domain == ML for node in graph.nodes)
    result = helper.make_model(
        helper.make_graph(graph.nodes, "network", graph.inputs, [output], graph.constants),
        opset_imports=[helper.make_opsetid("", OPSET), *[helper.make_opsetid(ML, ML_OPSET)] * uses_ml],
        ir_version=IR_VERSION,
        producer_name="Playground",
        doc_string=model.experiment.title,
    )
    metadata = {
        "classes": encoding.classes,
        "target": encoding.target_name,
        "numbers": [each.name for each in encoding.features if isinstance(each, Number)],
        "categories": {each.name: each.categories for each in encoding.features if isinstance(each, Category)},
    }
    helper.set_model_props(result, {key: json.dumps(value, ensure_ascii=False) for key, value in metadata.items()})
    return result


def _pixels(graph: Graph, encoding: Encoding) -> str:
    x = graph.add("Div", graph.input("pixels", TensorProto.FLOAT, *encoding.input_shape), graph.constant(255))
    return graph.add("Transpose", x, perm=[0, 3, 1, 2])  # ONNX wants channels first


def _features(graph: Graph, encoding: Encoding) -> str:
    numbers = [(feature, span) for feature, span in encoding.spans() if isinstance(feature, Number)]
    categories = [(feature, span) for feature, span in encoding.spans() if isinstance(feature, Category)]
    parts = [_numbers(graph, [feature for feature, _ in numbers])] if numbers else []
    if not categories:
        return parts[0]
    texts = graph.input("categories", TensorProto.STRING, len(categories))
    for column, (feature, _) in zip(graph.columns(texts, len(categories)), categories, strict=True):
        if feature.width:
            parts.append(_one_hot(graph, column, feature))
    order = np.argsort([place for _, span in numbers + categories for place in range(span.start, span.stop)])
    return graph.add("Gather", graph.add("Concat", *parts, axis=1), graph.constant(order, np.int64), axis=1)


def _numbers(graph: Graph, features: list[Number]) -> str:
    """In float64, since a large centre would otherwise swallow the digits that matter."""
    medians, centres, spreads = np.transpose([(f.median, f.scaling.centre, f.scaling.spread) for f in features])
    x = graph.add("Cast", graph.input("numbers", TensorProto.FLOAT, len(features)), to=TensorProto.DOUBLE)
    known = graph.add("Less", graph.add("Abs", x), graph.constant(np.inf, np.float64))
    x = graph.add("Where", known, x, graph.constant(medians, np.float64, "medians"))
    x = graph.add("Sub", x, graph.constant(centres, np.float64, "centres"))
    return graph.add("Cast", graph.add("Div", x, graph.constant(spreads, np.float64, "spreads")), to=TensorProto.FLOAT)


def _terms(graph: Graph, x: str, encoding: Encoding) -> str:
    numbers, columns = graph.columns(x, len(encoding.features)), []
    for term in encoding.terms:
        factors = [numbers[place] for place in RECIPES[term].operands]
        product = graph.add("Mul", *factors) if factors[1:] else factors[0]
        columns.append(graph.add("Sin", product) if RECIPES[term].operation == "sine" else product)
    return graph.add("Concat", *columns, axis=1)


def _one_hot(graph: Graph, texts: str, feature: Category) -> str:
    """ONNX cannot fold case portably, so the usual spellings are listed."""
    cases = (str.lower, str.upper, str.title, str.capitalize, str)
    places = {case(category): place for case in cases for place, category in enumerate(feature.categories)}
    place = graph.add("LabelEncoder", texts, domain=ML, keys_strings=[*places], values_int64s=[*places.values()])
    matches = graph.add("Equal", place, graph.constant(range(feature.width), np.int64))
    return graph.add("Cast", matches, to=TensorProto.FLOAT)


def _layer(graph: Graph, x: str, stage: Stage, model: Model) -> str:
    own = stage.own(model.weights)

    def constants(*names: str) -> list[str]:
        return [graph.constant(own[name], name=f"{stage.index}.{name}") for name in names if name in own]

    match stage.layer:
        case Dense():
            if stage.flattens:
                x = graph.add("Flatten", graph.add("Transpose", x, perm=[0, 2, 3, 1]))
            return graph.add("Gemm", x, *constants("weight", "bias"))
        case Conv(stride=stride):
            own["weight"] = own["weight"].transpose(3, 2, 0, 1)
            above, below, left, right = stage.border
            pads = [above, left, below, right]
            return graph.add("Conv", x, *constants("weight", "bias"), strides=[stride] * 2, pads=pads)
        case MaxPool(size=size) | AveragePool(size=size):
            operator = "MaxPool" if isinstance(stage.layer, MaxPool) else "AveragePool"
            return graph.add(operator, x, kernel_shape=[size] * 2, strides=[size] * 2)
        case GlobalAveragePool():
            return graph.add("Flatten", graph.add("GlobalAveragePool", x))
        case BatchNorm():
            return graph.add("BatchNormalization", x, *constants("scale", "shift", "mean", "variance"))
    return x  # dropout acts only in training


def _activated(graph: Graph, x: str, activation: str) -> str:
    return graph.add(ACTIVATIONS[activation], x) if activation in ACTIVATIONS else x


def _probabilities(graph: Graph, sums: str, model: Model) -> str:
    activation = model.blueprint.output_activation
    if model.blueprint.outputs == 1:
        return graph.add("Sigmoid", graph.add("Concat", graph.add("Neg", sums), sums, axis=1))
    if activation == "sigmoid":  # rescaled to add up to 1, by way of their logarithms in case all are tiny
        return graph.add("Softmax", graph.add("Neg", graph.add("Softplus", graph.add("Neg", sums))))
    return graph.add("Softmax", _activated(graph, sums, activation))


def _prediction(graph: Graph, sums: str, model: Model) -> str:
    scaling = model.encoding.target_scaling
    x = graph.add("Mul", _activated(graph, sums, model.blueprint.output_activation), graph.constant(scaling.spread))
    return graph.add("Squeeze", graph.add("Add", x, graph.constant(scaling.centre)), graph.constant([1], np.int64))
