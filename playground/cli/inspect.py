"""playground inspect"""

import json
from argparse import ArgumentParser, Namespace
from typing import Any

from playground.cli.common import add_reading_arguments, add_target_argument, reading
from playground.data import Preview, Profile, load_dataset, read_preview
from playground.errors import InputError
from playground.experiment import shape_text
from playground.storage import as_path

_SHOWN = 60  # columns, in words
_CHECKED = 200_000  # rows; a longer table is checked for leaks and duplicates only when it is trained on


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a table, an IDX file, a folder of pictures or a built-in set")
    add_target_argument(parser)
    add_reading_arguments(parser)


def run(arguments: Namespace) -> None:
    as_path(arguments.file)
    data = reading(arguments.file, arguments).replace(target=arguments.target)
    preview = read_preview(data)
    try:
        notes, problem = (load_dataset(data) if preview.rows <= _CHECKED else preview).notes, preview.problem
    except InputError as error:
        notes, problem = preview.notes, str(error)
    if arguments.json:
        print(json.dumps({**_summary(preview), "notes": [note.message for note in notes], "problem": problem}))
        return
    _describe(preview)
    for note in notes:
        print(f"Note: {note}")
    if problem:
        print(f"It cannot be trained on: {problem}")


def _summary(preview: Preview) -> dict[str, Any]:
    keys = ("name", "type", "role", "reason", "missing", "mean")
    return {
        "rows": preview.rows,
        "target": preview.target.name,
        "task": preview.task,
        "classes": preview.classes,
        "image_shape": preview.image_shape,
        "columns": [{key: getattr(profile, key) for key in keys} for profile in preview.columns],
    }


def _describe(preview: Preview) -> None:
    rows = f"pictures of {shape_text(preview.image_shape)}" if preview.image_shape else "rows"
    goal = f"one of {len(preview.classes):,} classes" if preview.classes else "a label"
    if preview.task == "regression":
        goal = "a number"
    print(f'{preview.rows:,} {rows}. The target is "{preview.target.name}": {goal}.')
    shown = [p for p in preview.columns if not preview.album or p.role != "feature"]
    width = max(len("column"), *(len(profile.name) for profile in shown[:_SHOWN]))
    print(f"\n{'column':{width}}  {'type':8}  {'missing':>9}  {'mean':>11}  role")
    for profile in shown[:_SHOWN]:
        print(f"{profile.name:{width}}  {_in_words(profile)}")
    print(f"and {len(shown) - _SHOWN:,} more, which --json lists\n" if shown[_SHOWN:] else "")


def _in_words(profile: Profile) -> str:
    mean = "" if profile.mean is None else f"{profile.mean:.6g}"
    return (
        f"{profile.type:8}  {profile.missing:9,}  {mean:>11}  {profile.role}{profile.reason and ': '}{profile.reason}"
    )
