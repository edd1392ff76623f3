"""Runs rows. No time counts until both sides have given the same answer."""

import hashlib
import json
import os
import statistics
import subprocess
from dataclasses import asdict, astuple, dataclass, replace
from pathlib import Path

from .inputs import Inputs, words
from .model import OUTPUT, ColdRead, Command, Growth, Library, Processes, Row, Sizes

# The commands of a row take turns, so that a busy spell slows them all. The turns go on until they
# have taken this long, but there are never fewer or more than these.
ENOUGH_SECONDS = 3
LEAST_TURNS = 3
MOST_TURNS = 41
# In its turn, a command is repeated until it has run for this long.
TURN_SECONDS = 0.02


@dataclass(frozen=True)
class Cost:
    seconds: float = 0
    cpu_seconds: float = 0
    # Peak memory, or the size of a file.
    size: float = 0
    bytes_from_disk: float = 0


def median_of(runs: list[Cost]) -> Cost:
    return Cost(*(statistics.median(column) for column in zip(*map(astuple, runs))))


@dataclass(frozen=True)
class Outcome:
    row: Row
    ours: Cost
    peer: Cost
    one_thread: Cost | None = None
    reading: Cost | None = None


@dataclass(frozen=True)
class Runner:
    inputs: Inputs
    scratch: Path
    # Whether to take the peer's results from an earlier run, where there are any.
    reuse_peer: bool

    @property
    def output(self) -> Path:
        return self.scratch / "output"

    def run(self, row: Row) -> Outcome:
        if isinstance(row, Library):
            return self.run_library(row)
        if isinstance(row, Sizes):
            ours, peer = map(os.path.getsize, words([row.ours, row.peer], self.output))
            return Outcome(row, Cost(size=ours), Cost(size=peer))
        if isinstance(row, ColdRead):
            return self.run_cold(row)
        if isinstance(row, Growth):
            both = Processes(row.job, row.ours, row.baseline, row.answer, threaded=False)
            return replace(self.run_processes(both), row=row)
        return self.run_processes(row)

    def run_processes(self, row: Processes) -> Outcome:
        commands = {"ours": row.ours}
        if row.threaded:
            commands["one_thread"] = [*row.ours, "-j", "1"]
        saved = self.saved_peer_path(row)
        if self.reuse_peer and saved.exists():
            fields, expected = json.loads(saved.read_text())
            runs = {"peer": [Cost(**fields)]}
        else:
            first, expected = self.answer_of(row, row.reference or row.peer)
            runs = {"peer": [] if row.reference else [first]}
            commands["peer"] = row.peer
        for side in commands.keys() - {"peer"}:
            if self.answer_of(row, commands[side])[1] != expected:
                arguments = " ".join(words(commands[side], self.output))
                raise RuntimeError(f"the answer differs from the peer's: {arguments}")
        if row.reads:
            commands["reading"] = ["cat", *row.reads]

        self.take_turns(commands, runs)
        costs = {side: median_of(each) for side, each in runs.items()}
        saved.parent.mkdir(parents=True, exist_ok=True)
        saved.write_text(json.dumps([asdict(costs["peer"]), expected]))
        return Outcome(row, **costs)

    def take_turns(self, commands: dict[str, Command], runs: dict[str, list[Cost]]) -> None:
        """Adds to `runs`. A run that it has already stands for that side's first turn."""
        has_run = {side for side, each in runs.items() if each}
        seconds = 0.0
        for turn in range(MOST_TURNS):
            if turn >= LEAST_TURNS and seconds >= ENOUGH_SECONDS:
                break
            for side, command in commands.items():
                left = 0 if turn == 0 and side in has_run else TURN_SECONDS
                while left > 0:
                    cost = self.run_once(command, discard=side == "reading")
                    runs.setdefault(side, []).append(cost)
                    left -= cost.seconds
                    seconds += cost.seconds

    def saved_peer_path(self, row: Processes) -> Path:
        # Programs are named without their folder, so that several builds can share results.
        key = " ".join(words(row.peer, Path(OUTPUT))).replace(str(self.inputs.build), "")
        return self.inputs.data / "peer" / hashlib.sha1(f"{row.job} {key}".encode()).hexdigest()

    def answer_of(self, row: Processes, command: Command) -> tuple[Cost, str]:
        cost = self.run_once(command)
        return cost, row.answer(self.output) if row.answer else ""

    def run_once(self, command: Command, discard: bool = False) -> Cost:
        arguments = words(command, self.output)
        stdout = Path(os.devnull) if discard or OUTPUT in command else self.output
        self.output.unlink(missing_ok=True)
        done = subprocess.run([self.inputs.program("bench-measure"), stdout, *arguments],
                              capture_output=True, text=True, errors="replace")
        if done.returncode != 0:
            raise RuntimeError(f"{' '.join(arguments)}\n{done.stderr}")
        return Cost(*map(float, done.stdout.split()))

    def run_cold(self, row: ColdRead) -> Outcome:
        self.run_once(row.command)  # So that all else is cached.
        with row.file.path.open("rb") as file:
            os.fsync(file.fileno())
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
        read = self.run_once(row.command).bytes_from_disk
        if read == 0:
            raise RuntimeError("this file system does not tell what it reads from disk")
        return Outcome(row, Cost(size=read), Cost(size=row.file.path.stat().st_size))

    def run_library(self, row: Library) -> Outcome:
        command: Command = [self.inputs.program("bench-library"), "--benchmark_format=json",
                            row.profile, *([row.request] if row.request else [])]
        report = json.loads(subprocess.check_output(words(command, self.output)))
        ours, peer = (Cost(run["real_time"] / 1000) for run in report["benchmarks"]
                      if run["aggregate_name"] == "median")
        return Outcome(row, ours, peer)
