"""Many trials at once: the NumPy engine and the compiled one."""

import hashlib
from pathlib import Path


def digest_sources() -> str:
    """A hash of every file that could be compiled into a kernel."""
    package = Path(__file__).parents[1]
    patterns = "*.py", "bulk/**/*.py", "problems/*.py", "swarm/**/*.py"
    files = sorted(path for pattern in patterns for path in package.glob(pattern))
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()


SOURCES = digest_sources()
