"""The `socialswarm` command."""

import io
import sys
from collections.abc import Sequence

from .arguments import parser


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command on `arguments`, or on those of the process, and give its exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # a redirect on Windows cannot hold "∞"
        sys.stdout.reconfigure(errors="namereplace")
    given = parser().parse_args(arguments)
    try:
        given.action(given)
    except KeyboardInterrupt:
        print("socialswarm: interrupted", file=sys.stderr)
        return 130
    except (ValueError, OSError, MemoryError, ImportError, RuntimeError) as error:
        print("socialswarm: error:", *str(error).split(), file=sys.stderr)
        return 1
    return 0
