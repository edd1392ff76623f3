"""Reads, builds, edits, merges, compares, matches and writes sample profiles.

    profile = sprof.open("app.prof")
    print(profile["main"].total)
    profile.keep_hottest(0.99).write("small.prof")

A name is a str or, where a profile has only its MD5 hash, an int. Bytes that are not UTF-8 are
lone surrogates, as in os.fsdecode(). sprof.fleet merges on a Dask cluster.
"""

from ._core import (Builder, Function, Match, Merger, Node, NodeBuilder, Profile, Reader,
                    __version__, bisect, compare, demangle, generate, guid, match, merge, open,
                    read_input_list)
from ._errors import ArgumentError, Error, FileError, ProfileWarning
from ._table import Table
from ._values import (Bisection, Cause, Comparison, FoldedCopies, Frame, FunctionChange, Generated,
                      HiddenVersions, Line, Location, Loss, Name, Overlap, Rename, SampleAccount,
                      Summary, Tally, Target, Traits)

__all__ = [
    "ArgumentError", "Bisection", "Builder", "Cause", "Comparison", "Error", "FileError",
    "FoldedCopies", "Frame", "Function", "FunctionChange", "Generated", "HiddenVersions", "Line",
    "Location", "Loss", "Match", "Merger", "Name", "Node", "NodeBuilder", "Overlap", "Profile",
    "ProfileWarning", "Reader", "Rename", "SampleAccount", "Summary", "Table", "Tally", "Target",
    "Traits", "__version__", "bisect", "compare", "demangle", "generate", "guid", "match", "merge",
    "open", "read_input_list",
]
