"""What the modules in rows/ describe their jobs with."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

# In a command, the file to write. A command without it has its standard output sent there.
OUTPUT = "{output}"


@dataclass(frozen=True)
class Input:
    """A file that `recipe` makes when a command first needs it."""

    path: Path
    recipe: "Command"
    # The file is made again whenever this program is newer.
    maker: Path | None = None
    # What a command puts before the path, such as "@" for a file of arguments.
    prefix: str = ""

    def after(self, prefix: str) -> "Input":
        return replace(self, prefix=prefix)


Command = Sequence[str | Path | Input]

# Reduces a command's output to something that must be equal for both sides.
Answer = Callable[[Path], str]


@dataclass(frozen=True)
class Processes:
    """Two commands that do the same job. Targets are the peer's cost over ours."""

    job: str
    ours: Command
    peer: Command
    answer: Answer | None
    target: float | None = None
    memory_target: float | None = None
    # Whether `ours` takes -j, and so is also timed on one thread.
    threaded: bool = True
    # The files that the column "Just reading" times `cat` on.
    reads: Command = ()
    # If `peer` prints no answer, a command that does the same and prints it.
    reference: Command | None = None


@dataclass(frozen=True)
class Growth:
    """sprof against itself on a smaller or plainer job. An allowance is our cost over that's."""

    job: str
    ours: Command
    baseline: Command
    time_allowance: float | None = None
    memory_allowance: float | None = None
    answer: Answer | None = None


@dataclass(frozen=True)
class Library:
    """A job for bench-library: the names in `request`, or else everything."""

    job: str
    profile: Path | Input
    request: Input | None = None
    target: float | None = None


@dataclass(frozen=True)
class Sizes:
    """Two files with the same contents. `allowance` is how much larger ours may be."""

    job: str
    ours: Input
    peer: Path | Input
    allowance: float | None = None


@dataclass(frozen=True)
class ColdRead:
    """How much of `file` a command reads when it is not cached. `allowance` is a share of it."""

    job: str
    command: Command
    file: Input
    allowance: float | None = None


Row = Processes | Growth | Library | Sizes | ColdRead


@dataclass(frozen=True)
class Table:
    """Rows of one type, under a heading and a sentence or two on the method."""

    title: str
    method: str
    rows: Sequence[Row]
    peer: str = "LLVM"
    charted: bool = True


def against_itself(*rows: Growth) -> Table:
    """Tables of one title are joined, so any module may add to this one."""
    return Table("sprof against itself",
                 "What a larger or more awkward job costs, over the baseline in brackets. Unless a "
                 "row says otherwise, it is on the large profile.", rows, charted=False)
