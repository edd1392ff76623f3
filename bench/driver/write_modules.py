"""usage: write_modules.py PROFILE_TEXT FILES FUNCTIONS NEW OUTPUT

Writes FILES sources in C, each of which defines FUNCTIONS of a text profile's top-level functions.
Each source also defines NEW functions that the profile lacks, and its first function calls them.
One source goes to OUTPUT itself, and several go into it as a folder.
"""

import re
import sys
from pathlib import Path

# The head of a record or of a context without callers.
HEAD = re.compile(r"\[?([^\s\[\]:#]+)\]?:\d+:\d+$")


def source(recorded: list[str], new: list[str]) -> str:
    lines = ["volatile int sink;"]
    for number, name in enumerate(new + recorded):
        calls = " + ".join(f"f{callee}(n)" for callee in range(len(new)))
        result = calls if number == len(new) and new else "n"
        lines += [f'__attribute__((noinline)) int f{number}(int n) __asm__("{name}");',
                  f"int f{number}(int n) {{", "  sink = n;", f"  return {result};", "}"]
    return "\n".join(lines) + "\n"


def main() -> None:
    text, output = Path(sys.argv[1]), Path(sys.argv[5])
    files, functions, new = map(int, sys.argv[2:5])
    with text.open() as lines:
        names = sorted(head[1] for head in map(HEAD.match, lines) if head)
    step = len(names) // files
    for file in range(files):
        own = names[file * step:(file + 1) * step][::max(1, step // (functions + new))]
        # One more parameter makes a name new, and leaves it like its old one.
        code = source(own[:functions], [name + "i" for name in own[functions:functions + new]])
        if files > 1:
            output.mkdir(exist_ok=True)
        (output / f"{file}.c" if files > 1 else output).write_text(code)


if __name__ == "__main__":
    main()
