"""Writing a file whole or not at all."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from secrets import token_hex

from python_backend.core.errors import FormatError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path, with the same suffixes, that becomes `path` if the block succeeds."""
    scratch = path.with_name(f".{token_hex(4)}-{path.name}")
    try:
        yield scratch
        scratch.replace(path)
    except OSError as error:
        raise FormatError(
            f"Cannot write {path}: {error.strerror or error}. Check that its folder exists, "
            "that the disk has room and that no other program has the file open."
        ) from error
    finally:
        with suppress(OSError):
            scratch.unlink()
