"""Listing, reading and writing files by fsspec URL, with errors that name the URL."""

import os
import posixpath
import re
import tempfile
import uuid
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple, TypeVar

import fsspec
from fsspec.implementations.local import LocalFileSystem

from .._errors import ArgumentError, Error, FileError

AnError = TypeVar("AnError", bound=Error)


def error_at(kind: type[AnError], url: str, what: str) -> AnError:
    error = kind(f"{url}: {what}")
    error.what, error.file = what, url
    return error


@contextmanager
def naming(url: str) -> Iterator[None]:
    """Turns whatever a store's client raises into a FileError, which Dask can always send back."""
    try:
        yield
    except Error:
        raise
    except FileNotFoundError:
        raise error_at(FileError, url, "there is no such file") from None
    except Exception as cause:
        raise error_at(FileError, url, f"{type(cause).__name__}: {cause}") from None


class File(NamedTuple):
    """A `path` in an fsspec file system. Dask sends that to a worker as its class and options."""

    system: Any
    path: str
    size: int = 0

    @property
    def is_local(self) -> bool:
        return isinstance(self.system, LocalFileSystem)

    @property
    def url(self) -> str:
        return self.path if self.is_local else str(self.system.unstrip_protocol(self.path))

    def is_same(self, other: "File") -> bool:
        if self.is_local and other.is_local:
            with suppress(OSError):
                return os.path.samefile(self.path, other.path)
        return self.url == other.url


def locate(url: str | os.PathLike[str], storage_options: Mapping[str, Any]) -> File:
    """A relative path becomes absolute, since a worker has another working directory."""
    with naming(os.fspath(url)):
        return File(*fsspec.core.url_to_fs(os.fspath(url), **storage_options))


def _is_hidden(path: str, root: str) -> bool:
    return any(part.startswith(".") for part in path[len(root):].split("/"))


def _matches(system: Any, path: str) -> dict[str, Any]:
    """What is at `path` or, if there is nothing, what it matches as a pattern."""
    try:
        return {path: system.info(path)}
    except FileNotFoundError:
        wildcard = re.search(r"[*?[]", path)
        if not wildcard:
            raise
        folder = posixpath.dirname(path[:wildcard.start()])
        asks_for_hidden = _is_hidden(path, folder)
        matches = {name: info for name, info in system.glob(path, detail=True).items()
                   if asks_for_hidden or not _is_hidden(name, folder)}
        if not matches:
            raise
        return matches


def _sizes_below(system: Any, path: str, info: Mapping[str, Any]) -> dict[str, int]:
    if info["type"] != "directory":
        return {path: info["size"] or 0}
    # An object store lists all depths at once. It may have an empty object for each folder.
    if system.async_impl:
        return {name: found["size"] or 0 for name, found in system.find(path, detail=True).items()
                if not name.endswith("/") and not _is_hidden(name, path)}
    # Elsewhere find() takes a folder that it cannot list for an empty one, and samples go missing.
    sizes: dict[str, int] = {}
    for entry in system.ls(path, detail=True):
        name = entry["name"].rstrip("/")
        if name != path.rstrip("/") and not posixpath.basename(name).startswith("."):
            sizes |= _sizes_below(system, name, entry)
    return sizes


def expand(named: File) -> list[File]:
    """A file, the files at any depth below a folder, or those that a pattern leads to.

    As in sprof-merge and in a shell, names that start with a dot are passed over.
    """
    system, path, _ = named
    with naming(named.url):
        system.invalidate_cache()
        # A pattern may match both a folder and its files, which still count once.
        sizes: dict[str, int] = {}
        for name, info in _matches(system, path).items():
            sizes |= _sizes_below(system, name, info)
    return [File(system, name, size) for name, size in sorted(sizes.items())]


def read(file: File) -> bytes:
    with naming(file.url):
        return bytes(file.system.cat_file(file.path))


@contextmanager
def local_path(file: File) -> Iterator[str]:
    """The file itself if it is local, and otherwise a temporary copy with its name."""
    if file.is_local:
        yield file.path
        return
    with tempfile.TemporaryDirectory(prefix="sprof-") as folder:
        copy = os.path.join(folder, posixpath.basename(file.path))
        with naming(file.url):
            file.system.get_file(file.path, copy)
        yield copy


def require_writable(output: File) -> None:
    """Finds the commonest mistakes before the work is done."""
    with naming(output.url):
        output.system.invalidate_cache()
        if output.system.isdir(output.path):
            raise error_at(ArgumentError, output.url, "the output is a folder")
        if output.is_local and not output.system.isdir(posixpath.dirname(output.path)):
            raise error_at(FileError, output.url, "its folder does not exist")


def replace(output: File, write: Callable[[str], None]) -> None:
    """Makes `output` of what `write` puts at a local path. Either is replaced whole or not at all.

    Not every store keeps a failed upload out of sight, so the file is renamed into place.
    """
    if output.is_local:
        write(output.path)
        return
    staged = posixpath.join(posixpath.dirname(output.path), f".sprof-{uuid.uuid4().hex}")
    with tempfile.TemporaryDirectory(prefix="sprof-") as folder:
        written = os.path.join(folder, "merged")
        write(written)
        with naming(output.url):
            try:
                output.system.put_file(written, staged)
                output.system.mv(staged, output.path)
            except Exception:
                with suppress(Exception):
                    output.system.rm_file(staged)
                raise
