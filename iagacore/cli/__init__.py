"""The `iagacore` command."""

import os
import sys
from argparse import ArgumentParser
from collections.abc import Sequence
from typing import NoReturn

from iagacore import __version__
from iagacore.cli import reproduce, solve


class Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: error: {message} (see --help)\n")


def main(argv: Sequence[str] | None = None) -> int:
    parser = Parser(prog="iagacore", description="Find the best bit string.")
    parser.add_argument("--version", action="version", version=f"iagacore {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, module in (("solve", solve), ("reproduce", reproduce)):
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    words = list(sys.argv[1:] if argv is None else argv)
    if "--target" in words[:-1]:  # argparse would take -1e3 for an option
        at = words.index("--target")
        words[at : at + 2] = [f"--target={words[at + 1]}"]
    arguments = parser.parse_args(words)
    try:
        status: int = arguments.run(arguments)
        sys.stdout.flush()
        return status
    except KeyboardInterrupt:
        print("iagacore: interrupted", file=sys.stderr)
        return 130
    except BrokenPipeError:  # the reader has gone; keep the flush at exit from complaining too
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (ValueError, TypeError, OSError, ImportError, MemoryError) as error:
        print(
            f"iagacore: error: {' '.join(str(error).splitlines()) or 'out of memory'}",
            file=sys.stderr,
        )
        return 1
