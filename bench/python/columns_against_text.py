"""Prints the CPU time of getting every line's columns and summing the counts, in one process.

  columns_against_text.py PROFILE TEXT
"""

import statistics
import sys
import time
from collections.abc import Callable

import sprof
from hottest_from_text import parse_lines

RUNS = 5


def measure(title: str, job: Callable[[], int]) -> tuple[float, int]:
    """The median time, and the answer."""
    times = []
    for _ in range(RUNS):
        start = time.process_time()
        answer = job()
        times.append(time.process_time() - start)
    print(f"{title}:", *(f"{seconds:.3f}" for seconds in times))
    return statistics.median(times), answer


def main() -> None:
    profile, text = sys.argv[1:]
    columns, total = measure("columns", lambda: int(sprof.open(profile).lines()["count"].sum()))
    parsing, expected = measure("text", lambda: sum(row[-1] for row in parse_lines(text)))
    if total != expected:
        sys.exit("the sums differ")
    print(f"{parsing / columns:.0f} times faster")


if __name__ == "__main__":
    main()
