"""Merges a fleet's recordings on a Dask cluster, to the bytes that sprof-merge would give.

  sprof-fleet s3://profiles/2025-06-01/ -o s3://profiles/app.prof --scheduler tcp://dask:8786
  sprof-fleet --weighted-input 0.9,monday.prof 'tuesday/*.prof' -o tuesday.prof
  sprof-fleet --binary s3://builds/app s3://perf/app/ -o app.prof

An input is an fsspec URL or a path: a file, a folder or a pattern. Credentials come from the
store's usual places, such as AWS_ACCESS_KEY_ID, on this machine and on each worker.
"""

import argparse
import json
import sys
import warnings
from collections.abc import Sequence
from typing import Any, get_args

from . import _core
from ._errors import ArgumentError, ProfileWarning
from ._values import Compression, Format

PROGRAM = "sprof-fleet"
FAILURE = 1
BAD_USAGE = 2


def json_object(text: str) -> dict[str, Any]:
    return dict(json.loads(text))


def limit(text: str) -> tuple[str, int]:
    name, _, number = text.partition("=")
    return name, natural_number(number)


def natural_number(text: str) -> int:
    if not 0 <= int(text) < 2**64:
        raise ValueError(text)
    return int(text)


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog=PROGRAM, description=__doc__, allow_abbrev=False,
                                     usage="%(prog)s INPUT... -o OUTPUT [OPTION...]",
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--version", action="version", version=f"{PROGRAM} {_core.__version__}")
    parser.add_argument("-q", "--quiet", action="store_true", help="print no report")

    add = parser.add_argument_group("input").add_argument
    add("inputs", nargs="*", metavar="INPUT", help="profiles, or with --binary perf's recordings")
    add("--weighted-input", action="append", default=[], metavar="W,INPUT",
        help="multiply its counts by W, such as 3, 0.9 or 2/3")
    add("-f", "--input-files", action="append", default=[], metavar="LIST",
        help="read inputs from a local file of [W,]INPUT lines")
    add("--skip-invalid", action="store_true", help="leave out damaged inputs, with a warning")
    add("--storage-options", type=json_object, metavar="JSON", help="options for fsspec")
    add("--seed", type=natural_number, metavar="N",
        help="fix how the last small counts of a total fade")
    add("--limit", type=limit, action="append", default=[], metavar="NAME=N",
        help="move a limit that an error names")

    add = parser.add_argument_group("raw recordings").add_argument
    add("--binary", metavar="URL", help="run sprof-gen on each input, for this program or library")
    add("--event", default="", metavar="NAME", help="use this event")
    add("--debug-file", metavar="URL", help="its debug information")
    add("--dwp", metavar="URL", help="its package of split DWARF")
    add("--symbol-list", action="store_true", help="list all its functions")

    add = parser.add_argument_group("cluster").add_argument
    add("--scheduler", metavar="ADDRESS", help="of a Dask cluster (default: start a local one)")
    add("--shards", type=natural_number, metavar="N",
        help="merge in this many trees (default: by the size of a sum)")
    add("--retries", type=natural_number, default=2, metavar="N",
        help="of a task that fails (default: %(default)s)")

    add = parser.add_argument_group("output").add_argument
    add("-o", "--output", required=True, metavar="URL", help="replaced whole or not at all")
    add("--format", choices=get_args(Format), help="(default: extbinary)")
    add("--gcov-version", type=int, choices=[1, 2, 3], help="implies --format gcov")
    add("--compress", dest="compression", choices=get_args(Compression),
        help="no LLVM reads zstd: use it only for storage")
    add("--use-md5", dest="md5_names", action="store_const", const=True,
        help="store names as MD5 hashes")
    add("--no-index", dest="index", action="store_false",
        help="leave out the sections that LLVM skips")
    add("--strip-description", dest="descriptions", action="store_false",
        help="leave out the description of the code")
    return parser


def run(flags: argparse.Namespace) -> None:
    # Dask is an optional dependency, and slow to import, so --help does without it.
    from .fleet import RawRecordings, merge

    inputs = [*flags.inputs, *map(_core._parse_weighted_input, flags.weighted_input)]
    for path in flags.input_files:
        inputs += _core.read_input_list(path)
    raw = flags.binary and RawRecordings(flags.binary, flags.event, flags.debug_file, flags.dwp,
                                         flags.symbol_list)
    report = merge(inputs, flags.output, cluster=flags.scheduler,
                   storage_options=flags.storage_options, raw=raw, skip_invalid=flags.skip_invalid,
                   shards=flags.shards, retries=flags.retries, seed=flags.seed,
                   limits=dict(flags.limit), format=flags.format, gcov_version=flags.gcov_version,
                   compression=flags.compression, md5_names=flags.md5_names, index=flags.index,
                   descriptions=flags.descriptions)
    if not flags.quiet:
        print(f"recordings: {report.recordings:,} ({report.input_bytes:,} bytes)\n"
              f"left out:   {len(report.left_out):,}\n"
              f"functions:  {report.functions:,}")


def main(arguments: Sequence[str] | None = None) -> int:
    parser = make_parser()
    flags = parser.parse_intermixed_args(arguments)
    if not flags.binary and (flags.event or flags.debug_file or flags.dwp or flags.symbol_list):
        parser.error("the options for raw recordings need --binary")
    warnings.simplefilter("always", ProfileWarning)
    warnings.formatwarning = lambda message, *_, **__: f"{PROGRAM}: warning: {message}\n"
    try:
        run(flags)
    except ModuleNotFoundError as error:
        print(f"{PROGRAM}: error: {error}; install the extra sprof[fleet]", file=sys.stderr)
        return FAILURE
    # Dask has exceptions of its own, as for a task that keeps killing its worker.
    except Exception as error:
        print(f"{PROGRAM}: error: {error}", file=sys.stderr)
        return BAD_USAGE if isinstance(error, ArgumentError) else FAILURE
    return 0
