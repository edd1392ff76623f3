"""Prints the functions with the most samples on their own lines, from a table."""

import sys

import numpy
import sprof


def main() -> None:
    lines = sprof.open(sys.argv[1]).lines()
    samples = numpy.bincount(lines["function"], lines["count"])
    for code in samples.argsort()[:-11:-1]:
        print(int(samples[code]), lines.name(code))


if __name__ == "__main__":
    main()
