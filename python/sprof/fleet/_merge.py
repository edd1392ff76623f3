"""Lays a merge out as a graph of tasks, which Dask schedules.

    recordings -> a sum for each batch, cut into shards -> a tree for each shard -> the file

Each recording is read once. Only the last task holds all of the result.
"""

import math
import os
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple, TypeAlias, TypeVar

from dask import delayed
from distributed import Client, LocalCluster

from .. import _core
from .._errors import ArgumentError, ProfileWarning
from . import _storage, _tasks
from ._tasks import Job, RawRecordings, Recording

# The partial sums that one task adds.
FAN_IN = 8
# Passing a batch's sum on costs as much as adding this many recordings.
MIN_BATCH_RECORDINGS = 4
# So a thread's share is cut up, for others to take or to repeat, only into batches this long.
CHEAP_BATCH_RECORDINGS = 32
BATCHES_PER_THREAD = 4
# These bound the work that is lost with a worker.
MAX_BATCH_RECORDINGS = 1000
MAX_BATCH_BYTES = 4 << 30
# The size of a partial sum above which it is cut into shards.
SHARD_BYTES = 32 << 20
# The inputs that one task lists.
LISTING_BATCH = 256
LOOPBACK = "127.0.0.1"

Url: TypeAlias = str | os.PathLike[str]
Input: TypeAlias = Url | tuple[int | float | str | Fraction, Url]
Item = TypeVar("Item")


class Report(NamedTuple):
    """What a merge did. `recordings` and `input_bytes` include the URLs that were `left_out`."""

    recordings: int
    input_bytes: int
    functions: int
    shards: int
    left_out: list[str]


def _chunks(items: Sequence[Item], size: int) -> list[Sequence[Item]]:
    return [items[start:start + size] for start in range(0, len(items), size)]


def _call(function: Any, *arguments: Any) -> Any:
    """A task with these first arguments, which Dask does not search for other tasks."""
    return delayed(partial(function, *arguments), pure=False)


def _refuse(what: str) -> ArgumentError:
    error = ArgumentError(what)
    error.what = what
    return error


def local_cluster(**options: Any) -> Any:
    """Worker processes on this machine, which no other machine can reach.

    Each has an HTTP server even without a dashboard, by default on every interface. No memory limit
    is set, since the last task may need more than one worker's share.
    """
    return LocalCluster(host=LOOPBACK, dashboard_address=f"{LOOPBACK}:0",
                        worker_dashboard_address=f"{LOOPBACK}:0",
                        scheduler_kwargs={"dashboard": False}, memory_limit=0, **options)


@contextmanager
def _connect(cluster: Any) -> Iterator[Any]:
    if isinstance(cluster, Client):
        yield cluster
    elif cluster is not None:
        with Client(cluster, set_as_default=False) as client:
            yield client
    else:
        with local_cluster() as local, _connect(local) as client:
            yield client


def _to_recording(given: Input, storage_options: Mapping[str, Any]) -> Recording:
    weight, url = given if isinstance(given, tuple) else (1, given)
    return Recording(_core._to_weight(weight), _storage.locate(url, storage_options))


class _Merge:
    def __init__(self, client: Any, job: Job, retries: int) -> None:
        self._client = client
        self._job = job
        self._retries = retries

    def _start(self, tasks: Any) -> Any:
        return self._client.compute(tasks, retries=self._retries)

    def list_recordings(self, inputs: Sequence[Recording]) -> list[Recording]:
        lists = self._client.gather(self._start(
            [_call(_tasks.list_recordings, some)() for some in _chunks(inputs, LISTING_BATCH)]))
        recordings = [recording for listed in lists for recording in listed]
        if not recordings:
            raise _refuse("the input folders hold no files")
        # A task that Dask repeats after the output was written would add it to itself.
        output = self._job.output
        if any(output.is_same(recording.file) for recording in recordings):
            raise _storage.error_at(ArgumentError, output.url, "the output is one of the inputs; "
                                    "write each day's total under a new name")
        return recordings

    def _batches(self, recordings: Sequence[Recording]) -> list[list[Recording]]:
        threads = max(1, sum(self._client.nthreads().values()))
        share = math.ceil(len(recordings) / threads)
        count = math.ceil(share / BATCHES_PER_THREAD)
        # Converting a raw recording takes far longer than passing on its sum.
        if not self._job.raw:
            count = max(count, min(share, CHEAP_BATCH_RECORDINGS), MIN_BATCH_RECORDINGS)
        return _tasks.group(recordings, min(count, MAX_BATCH_RECORDINGS), MAX_BATCH_BYTES)

    def _sum_batches(self, recordings: Sequence[Recording], shards: int) -> list[Any]:
        return [_call(_tasks.sum_recordings, self._job, batch, shards)()
                for batch in self._batches(recordings)]

    def _sum_with_estimate(self, recordings: Sequence[Recording]) -> tuple[list[Any], int]:
        """The sum of each batch, in as many shards as suit the sum of the largest recording."""
        largest = max(range(len(recordings)), key=lambda index: recordings[index].file.size)
        first = self._start(_call(_tasks.sum_recordings, self._job, [recordings[largest]], 1)())
        size = self._start(delayed(_tasks.size_of)(first)).result()
        shards = math.ceil(size / SHARD_BYTES)
        others = [*recordings[:largest], *recordings[largest + 1:]]
        # The first recording says which kind of profile the others must be.
        sums = self._sum_batches(others, shards)
        sums.insert(0 if largest == 0 else len(sums), delayed(_tasks.sum_parts)(first, shards))
        return sums, shards

    def add_up(self, recordings: Sequence[Recording], shards: int | None) -> Report:
        if shards is None:
            sums, shards = self._sum_with_estimate(recordings)
        else:
            sums = self._sum_batches(recordings, shards)
        roots = []
        for shard in range(shards):
            level = [parts[shard] for parts in sums]
            while len(level) > (FAN_IN if shards == 1 else 1):
                level = [delayed(_tasks.sum_parts)(some)[0] if len(some) > 1 else some[0]
                         for some in _chunks(level, FAN_IN)]
            roots += level
        functions, notes = self._start(
            _call(_tasks.write_total, self._job, len(recordings))(roots)).result()
        for text in notes.warnings:
            warnings.warn(text, ProfileWarning, stacklevel=3)
        return Report(len(recordings), sum(recording.file.size for recording in recordings),
                      functions, shards, list(notes.left_out))


def merge(inputs: Url | Iterable[Input], output: Url, *, cluster: Any = None,
          storage_options: Mapping[str, Any] | None = None, raw: RawRecordings | None = None,
          skip_invalid: bool = False, shards: int | None = None, retries: int = 2,
          seed: int | None = None, limits: dict[str, int] | None = None,
          **write_options: Any) -> Report:
    """Writes to `output` the bytes that sprof-merge would, whole or not at all.

    inputs: fsspec URLs or paths of files, folders and patterns, each alone or as (weight, URL).
    cluster: a Dask client, cluster or scheduler address. By default a local cluster is started.
    storage_options: for fsspec, such as an endpoint. They are sent to the workers.
    raw: makes a profile of each input first, as sprof-gen does.
    skip_invalid: leaves out a damaged input with a warning. One that cannot be fetched still fails.
    shards: the number of trees. By default it follows the size of the largest recording's sum.
    retries: how often Dask runs a task again after it has raised an error.
    seed, limits: as for sprof.merge().
    write_options: as for Profile.write().
    """
    if isinstance(inputs, dict):
        raise TypeError("give weighted inputs as a list of (weight, URL), not as a dict")
    options = storage_options or {}
    named = [_to_recording(given, options)
             for given in ([inputs] if isinstance(inputs, (str, os.PathLike)) else inputs)]
    if not named:
        raise _refuse("no input was given")
    if shards is not None and shards < 1:
        raise _refuse("shards is at least 1")
    # Trying the options on an empty profile finds mistakes before the work is done.
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ProfileWarning)
        _core.Merger(seed=seed, limits=limits).finish().to_bytes(**write_options)

    raw_urls = {"binary": raw.binary, "debug_file": raw.debug_file, "dwp": raw.dwp} if raw else {}
    raw_files = {name: _storage.locate(url, options) for name, url in raw_urls.items() if url}
    job = Job(_storage.locate(output, options), write_options, raw, raw_files, skip_invalid, seed,
              limits)
    _storage.require_writable(job.output)
    with _connect(cluster) as client:
        run = _Merge(client, job, retries)
        return run.add_up(run.list_recordings(named), shards)
