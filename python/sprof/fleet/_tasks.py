"""What runs on Dask's workers. Each task can be run again, so Dask may retry or repeat any.

The library's partial sums travel between them. Those are not rounded, so the shape of the tree has
no effect on the result.
"""

import os
import warnings
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

from .. import _core
from .._errors import Error, FileError, ProfileWarning
from . import _storage
from ._storage import File

# A store answers each request late, so this many are under way at once...
PARALLEL_READS = 16
# ...as long as the files that wait to be added take no more memory than this.
READ_AHEAD_BYTES = 64 << 20

GCC_NEEDS_GCOV = "GCC reads only gcov, and the output is extended binary; ask for the format gcov"


@dataclass(frozen=True)
class RawRecordings:
    """Says that the inputs are perf's recordings of `binary`. The fields are sprof-gen's options.

    The files are paths or URLs. Beside a binary that is not local, no debug information is found,
    so name it with `debug_file` or `dwp`.
    """

    binary: str | os.PathLike[str]
    event: str = ""
    debug_file: str | os.PathLike[str] | None = None
    dwp: str | os.PathLike[str] | None = None
    symbol_list: bool = False


class Recording(NamedTuple):
    weight: Fraction
    file: File


class Notes(NamedTuple):
    """What the caller is told about some recordings."""

    warnings: tuple[str, ...] = ()
    left_out: tuple[str, ...] = ()
    is_for_gcc: bool = False


class PartialSum(NamedTuple):
    data: bytes
    # The URL of a recording in it that has functions, to name if its kind is refused.
    example: str
    notes: Notes


class Job(NamedTuple):
    """What is the same for all tasks of one merge."""

    output: File
    write_options: Mapping[str, Any]
    raw: RawRecordings | None
    # The files that `raw` names, by the parameter of generate() that takes each.
    raw_files: Mapping[str, File]
    skip_invalid: bool
    seed: int | None
    limits: dict[str, int] | None


def group(recordings: Sequence[Recording], max_count: int, max_bytes: int) -> list[list[Recording]]:
    """Runs of recordings within both bounds, or of one that is too large."""
    groups: list[list[Recording]] = []
    size = 0
    for recording in recordings:
        size += recording.file.size
        if not groups or len(groups[-1]) == max_count or size > max_bytes:
            groups.append([])
            size = recording.file.size
        groups[-1].append(recording)
    return groups


def list_recordings(inputs: Sequence[Recording]) -> list[Recording]:
    return [Recording(weight, file) for weight, named in inputs for file in _storage.expand(named)]


def _read_ahead(recordings: Sequence[Recording]) -> Iterator[tuple[Recording, bytes]]:
    with ThreadPoolExecutor(PARALLEL_READS) as pool:
        for some in group(recordings, len(recordings), READ_AHEAD_BYTES):
            yield from zip(some, pool.map(_storage.read, [recording.file for recording in some]))


class _BatchSum:
    """The sum of one task's recordings."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._merger = _core.Merger()
        self._example = ""
        self._warnings: list[str] = []
        self._left_out: list[str] = []
        self._is_for_gcc = False

    def add_profiles(self, recordings: Sequence[Recording]) -> None:
        for recording, contents in _read_ahead(recordings):
            try:
                reader = _core.open(contents, name=recording.file.url, limits=self._job.limits)
                # A merger cannot take back the first half of a file whose second half is damaged.
                if self._job.skip_invalid:
                    reader.check()
            except Error as error:
                self._leave_out(recording, error)
            else:
                self._add(recording, reader, is_for_gcc=reader.format == "gcov")

    def add_raw(self, recordings: Sequence[Recording], raw: RawRecordings) -> None:
        with ExitStack() as copies:
            paths = {parameter: copies.enter_context(_storage.local_path(file))
                     for parameter, file in self._job.raw_files.items()}
            for recording in recordings:
                url = recording.file.url
                with _storage.local_path(recording.file) as path:
                    try:
                        generated = _core.generate(recordings=path, event=raw.event,
                                                   symbol_list=raw.symbol_list, **paths)
                    except Error as error:
                        self._leave_out(recording, _blame(error, path, url))
                        continue
                self._warnings += [_about(url, text, path) for text in generated.warnings]
                self._add(recording, generated.profile, is_for_gcc=generated.format == "gcov")

    def _add(self, recording: Recording, profile: _core.Profile, is_for_gcc: bool) -> None:
        url = recording.file.url
        try:
            self._merger.add(profile, recording.weight)
        except Error as error:
            raise _blame(error, url, url) from None
        self._is_for_gcc |= is_for_gcc
        if len(profile) == 0:
            self._warnings.append(f"{url}: the profile has no functions")
        elif not self._example:
            self._example = url

    def _leave_out(self, recording: Recording, error: Error) -> None:
        if not self._job.skip_invalid:
            raise error from None
        self._warnings.append(f"{error}; this input is left out")
        self._left_out.append(recording.file.url)

    def finish(self, shards: int) -> list[PartialSum]:
        notes = Notes((*self._warnings, *self._merger.skipped), tuple(self._left_out),
                      self._is_for_gcc)
        return _in_shards(self._merger, shards, self._example, notes)


def _about(url: str, text: str, path: str) -> str:
    """A message about the file at `path`, for a person who knows it as `url`."""
    return text.replace(path, url) if path in text else f"{url}: {text}"


def _blame(error: Error, path: str, url: str) -> Error:
    error.args = (_about(url, str(error), path),)
    error.file = url
    return error


def _in_shards(merger: _core.Merger, shards: int, example: str, notes: Notes) -> list[PartialSum]:
    return [PartialSum(data, example, notes if shard == 0 else Notes())
            for shard, data in enumerate(merger.partial_sums(shards))]


def _add_all(merger: _core.Merger, parts: Sequence[PartialSum]) -> Notes:
    for part in parts:
        merger.add_partial_sum(part.data, name=part.example)
    return Notes(tuple(text for part in parts for text in part.notes.warnings),
                 tuple(url for part in parts for url in part.notes.left_out),
                 any(part.notes.is_for_gcc for part in parts))


def sum_recordings(job: Job, recordings: Sequence[Recording], shards: int) -> list[PartialSum]:
    total = _BatchSum(job)
    if job.raw:
        total.add_raw(recordings, job.raw)
    else:
        total.add_profiles(recordings)
    return total.finish(shards)


def sum_parts(parts: Sequence[PartialSum], shards: int = 1) -> list[PartialSum]:
    merger = _core.Merger()
    notes = _add_all(merger, parts)
    example = next((part.example for part in parts if part.example), "")
    return _in_shards(merger, shards, example, notes)


def size_of(parts: Sequence[PartialSum]) -> int:
    return sum(len(part.data) for part in parts)


def write_total(job: Job, recordings: int, parts: Sequence[PartialSum]) -> tuple[int, Notes]:
    """Rounds the sum and writes it. Returns the number of functions."""
    merger = _core.Merger(seed=job.seed, limits=job.limits)
    notes = _add_all(merger, parts)
    if len(notes.left_out) == recordings:
        raise _storage.error_at(FileError, job.output.url,
                                f"no input could be read, such as {notes.warnings[0]}")
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", ProfileWarning)
        total = merger.finish()
        _storage.replace(job.output, lambda path: total.write(path, **job.write_options))
    texts = [str(warning.message) for warning in caught if warning.category is ProfileWarning]
    has_format = job.write_options.get("format") or job.write_options.get("gcov_version")
    if notes.is_for_gcc and not has_format:
        texts.append(GCC_NEEDS_GCOV)
    return len(total), notes._replace(warnings=(*notes.warnings, *texts))
