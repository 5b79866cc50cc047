"""An exception for each error code. Its text is the library's detail, whose wording may change."""


class Error(Exception):
    """The base of them all."""


class InvalidError(Error, ValueError):
    """An argument makes no sense."""


class ClosedError(InvalidError):
    """The object, or its evlist, has been closed."""


class BusyError(Error, RuntimeError):
    """The object is in a call that cannot end before this one does, such as the call that runs this callback."""


class NoMemoryError(Error, MemoryError):
    """The library ran out of memory. The object is still usable."""


class UnsupportedError(Error):
    """It is well-formed, but not something that this build can do."""


class FileError(Error, OSError):
    """The system refused to open or read a file."""


class FormatError(Error):
    """The input is foreign or damaged."""


class TruncatedError(FormatError):
    """The input ends early. What was whole has been added."""


class LimitError(Error):
    """The input is past a documented limit."""


class TotalOverflowError(Error, OverflowError):
    """A total would pass 63 bits."""


class NotKeptError(Error):
    """The evlist's options dropped, or the profile lacks, what was asked for."""
