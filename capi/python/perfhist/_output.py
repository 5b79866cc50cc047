"""A report or profile that has been written to memory."""
from __future__ import annotations

import contextlib
import html
import io
import os
import stat
from typing import Any, Optional

from . import _native
from ._calls import Borrowed, Path, call, decode


class Output:
    """`str()` gives a report's text, and `bytes()` any format's bytes. A notebook shows a page inline."""

    def __init__(self, format: str, data: bytes) -> None:
        self.format, self._data = format, data

    def __bytes__(self) -> bytes:
        return self._data

    def __str__(self) -> str:
        """A byte of a name that is not UTF-8 is escaped, so that the text can be printed."""
        return repr(self) if self.format in ("pprof", "otlp") else self._data.decode(errors="backslashreplace")

    def __repr__(self) -> str:
        return f"<perfhist.{type(self).__name__}: {len(self._data)} bytes of {self.format}>"

    def _repr_html_(self) -> Optional[str]:
        if self.format in ("pprof", "otlp"):
            return None
        if self.format != "html":
            return f"<pre>{html.escape(str(self))}</pre>"
        page = html.escape(str(self))
        # The sandbox keeps the page's scripts and styles apart from the notebook's.
        return f'<iframe sandbox="allow-scripts" style="width:100%;height:720px;border:0" srcdoc="{page}"></iframe>'

    def save(self, path: Path) -> None:
        """Replaces a file in one step, so that a failure leaves the old one whole."""
        old = os.stat(path) if os.path.exists(path) else None
        if old and not stat.S_ISREG(old.st_mode):  # A pipe or a device must stay what it is.
            with open(path, "wb") as file:
                file.write(self._data)
            return
        target = os.path.realpath(os.fsdecode(path))
        temporary = os.path.join(os.path.dirname(target), f".perfhist-{os.urandom(8).hex()}")
        try:
            with open(temporary, "xb") as file:
                if old:
                    os.fchmod(file.fileno(), stat.S_IMODE(old.st_mode))
                file.write(self._data)
            os.replace(temporary, target)
        except OSError as error:
            raise OSError(error.errno, error.strerror, os.fspath(path)) from None
        finally:
            with contextlib.suppress(OSError):
                os.unlink(temporary)


class Sink:
    """The `ctx` of a write. Its methods are built in, so no signal handler runs while the library is in the call."""

    def __init__(self) -> None:
        self._buffer = io.BytesIO()
        self._warnings: list[bytes] = []
        self.write, self.warn = self._buffer.write, self._warnings.append

    def fill(self, function: Any, handle: Borrowed, options: Any, *others: Borrowed) -> bytes:
        call(function, handle, _native.WRITE, id(self), options, lock=[handle, *others])
        return self._buffer.getvalue()

    def warnings(self) -> list[str]:
        return [decode(text) for text in self._warnings]
