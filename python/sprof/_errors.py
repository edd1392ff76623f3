"""What the package raises and warns of."""


class Error(Exception):
    """What went wrong, and as much of where as is known. str() gives both on one line.

    `code` is io, unknown_format, unsupported, truncated, malformed, limit_exceeded, incompatible or
    invalid_argument. A place in a binary file is a `section` and an `offset`, and one in text a
    `line` and a `column`, from 1.
    """

    code: str
    what: str
    file: str | None = None
    section: str | None = None
    offset: int | None = None
    line: int | None = None
    column: int | None = None


class FileError(Error, OSError):
    """The operating system or a store refused a read or a write."""

    code = "io"


class ArgumentError(Error, ValueError):
    """The caller asked for something that makes no sense."""

    code = "invalid_argument"


class ProfileWarning(UserWarning):
    """The call went on, but left something out or doubts its input."""
