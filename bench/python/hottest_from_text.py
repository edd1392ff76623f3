"""Prints the functions with the most samples on their own lines, from a text profile.

It parses the text into the columns of Profile.lines(), and so leaves out the call targets.
"""

import sys
from collections import Counter


def parse_lines(path: str) -> list[tuple[int, bytes, int, int, int]]:
    """The node, function, line, discriminator and count of each line."""
    rows = []
    nodes = 0
    # The function, and the inlinees that are open, by indentation.
    stack: list[tuple[int, bytes]] = []
    with open(path, "rb") as file:
        for text in file:
            depth = len(text) - len(text.lstrip(b" "))
            if depth == 0:
                name = text.rsplit(b":", 2)[0]
            else:
                location, field = text.split(None, 2)[:2]
                if field.isdigit():
                    node, name = stack[depth - 1]
                    line, _, discriminator = location[:-1].partition(b".")
                    rows.append((node, name, int(line), int(discriminator or 0), int(field)))
                    continue
                name = field.rpartition(b":")[0]
            stack[depth:] = [(nodes, name)]
            nodes += 1
    return rows


def main() -> None:
    samples: Counter[bytes] = Counter()
    for _, name, _, _, count in parse_lines(sys.argv[1]):
        samples[name] += count
    for name, count in samples.most_common(10):
        print(count, name.decode())


if __name__ == "__main__":
    main()
