"""The command line. Each command is a module with `add_arguments(parser)` and `run(arguments)`, loaded when used."""

import argparse
import io
import sys
from collections.abc import Sequence
from importlib import import_module

from playground.cli.streams import discard, say
from playground.errors import InputError, in_words

COMMANDS = {
    "presets": "list the bundled presets",
    "train": "train a preset, a table or a saved model",
    "predict": "use a model on a table or on pictures",
    "inspect": "show how a table is read",
    "search": "look for better settings",
    "export": "write a model as ONNX, NumPy or PyTorch",
}
BAD_INPUT, INTERRUPTED = 2, 130


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a class name need not fit the terminal's encoding
    try:
        return _command(words[0], words[1:]) if words and words[0] in COMMANDS else _window(words)
    except (InputError, MemoryError) as error:
        say(f"playground: {in_words(error)}")
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        discard(sys.stdout)
        return 0
    except OSError as error:
        say(f"playground: {error}")
        if not error.filename:  # standard output itself, as on a full disk
            discard(sys.stdout)
        return BAD_INPUT


def _command(name: str, words: list[str]) -> int:
    command = import_module(f"playground.cli.{name}")
    parser = argparse.ArgumentParser(prog=f"playground {name}", description=f"{COMMANDS[name].capitalize()}.")
    command.add_arguments(parser)
    parser.add_argument("--json", action="store_true", help="print the result as one JSON value")
    status = command.run(parser.parse_args(words)) or 0
    print(end="", flush=True)  # while a failure can still be explained
    return status


def _window(words: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="playground",
        usage="playground [FILE]\n       playground COMMAND ...",
        description="Learn how neural networks work. Without a command, opens the window.",
        epilog="commands:\n" + "\n".join(f"  {name:10}{summary}" for name, summary in COMMANDS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("file", metavar="FILE", nargs="?", help="a preset, a model or a table to open")
    arguments, others = parser.parse_known_args(words)
    if others:
        parser.error(f'"{words[0]}" is not one of the commands {", ".join(COMMANDS)}, and the window opens one file')
    from playground.ui.app import launch

    return launch(arguments.file)
