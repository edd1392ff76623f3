"""The plain values that the library's calls give. "Samples" are sums of line counts."""

from typing import TYPE_CHECKING, Literal, NamedTuple, TypeAlias

if TYPE_CHECKING:
    from ._core import Profile

Name: TypeAlias = str | int
Format: TypeAlias = Literal["extbinary", "text", "binary", "gcov"]
Compression: TypeAlias = Literal["none", "zlib", "zstd"]


class Location(NamedTuple):
    """A place in a function. `line` counts from its first line, or is a probe's index."""

    line: int
    discriminator: int


class Line(NamedTuple):
    """The samples at one location."""

    line: int
    discriminator: int
    count: int  # type: ignore[assignment]  # It hides tuple.count().


class Target(NamedTuple):
    """How often the call at a location went to `name`, or through the vtable `name`."""

    line: int
    discriminator: int
    name: Name
    count: int  # type: ignore[assignment]


class Frame(NamedTuple):
    """One caller in a calling context, and where it makes the call."""

    name: Name
    line: int
    discriminator: int


class Traits(NamedTuple):
    """What holds for a whole profile."""

    context_sensitive: bool
    probe_based: bool
    pre_inlined: bool
    flow_sensitive: bool
    partial: bool
    md5_names: bool


class Summary(NamedTuple):
    """A profile's line counts. A compiler takes one from `hot_threshold` up to be hot."""

    total_count: int
    max_count: int
    max_function_count: int
    num_counts: int
    num_functions: int
    hot_threshold: int
    cold_threshold: int


class HiddenVersions(NamedTuple):
    """The records that have a version which compilers do not see, and the totals of those."""

    functions: int
    samples: int


class Tally(NamedTuple):
    """How much a profile holds, in all its versions."""

    records: int
    inlinees: int
    targets: int
    samples: int


class FoldedCopies(NamedTuple):
    """Functions whose records are equal but for their names, and the samples of each."""

    names: list[Name]
    samples: int


class Overlap(NamedTuple):
    """How two sets relate. `share` is `both` as a part of their union, from 0 to 1."""

    both: int
    only_old: int
    only_new: int
    share: float


class FunctionChange(NamedTuple):
    """One record of either profile. `change` is its new share of all samples less its old one."""

    key: Name
    in_old: bool
    in_new: bool
    old_samples: int
    new_samples: int
    change: float
    similarity: float


class Comparison(NamedTuple):
    """How alike two profiles are, from 0 to 1. The largest of `changes` comes first."""

    similarity: float
    old_samples: int
    new_samples: int
    samples: Overlap
    functions: Overlap
    hot_functions: Overlap
    hot_lines: Overlap
    changes: list[FunctionChange]


class Rename(NamedTuple):
    """A function's new name. `share` is the part of its counts that goes there, from 0 to 1.

    `confidence`, from 0 to 1, orders renames for review and is not a probability.
    """

    old_name: Name
    new_name: Name
    confidence: float
    share: float
    samples: int
    evidence: list[str]


class Loss(NamedTuple):
    """Samples of one old function that have no place in the new program."""

    old_name: Name
    samples: int
    whole_function: bool


class SampleAccount(NamedTuple):
    """Each matched sample is in one of the first four. `unchecked` is a part of `fresh`."""

    fresh: int
    moved: int
    renamed: int
    unplaced: int
    unchecked: int
    stale_percent: float


class Cause(NamedTuple):
    """Functions that fail the test together. If not `is_exact`, skipped trials left some doubt."""

    culprits: list[Name]
    is_exact: bool


class Bisection(NamedTuple):
    """`repaired` is the bad profile with each culprit from the good, unless that was not judged."""

    causes: list[Cause]
    repaired: "Profile | None"
    differing: int
    runs: int


class Generated(NamedTuple):
    """A profile made from recordings, and the `format` that the binary's compiler reads.

    `warnings` say where the binary or a recording serves less well than it could.
    """

    profile: "Profile"
    format: Format
    samples: int
    samples_in_binary: int
    lost_samples: int
    warnings: list[str]
