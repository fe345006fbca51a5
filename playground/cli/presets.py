"""playground presets"""

import json
from argparse import ArgumentParser, Namespace

from playground.files.presets import bundled_presets


def add_arguments(parser: ArgumentParser) -> None:
    """It has none of its own."""


def run(arguments: Namespace) -> None:
    presets = bundled_presets()
    if arguments.json:
        print(json.dumps([{"name": n, "title": p.title, "description": p.description} for n, p in presets.items()]))
        return
    for name, preset in presets.items():
        print(f"{name:{max(map(len, presets))}}  {preset.title}")
