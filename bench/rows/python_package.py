"""The Python package against a script that parses text."""

from pathlib import Path

from driver.inputs import Inputs, same_text
from driver.model import Command, Input, Processes, Table

ORDER = 40

SCRIPTS = Path(__file__).resolve().parent.parent / "python"
# The one that ./dev builds the package for.
PYTHON = "/usr/bin/python3"


def python(inputs: Inputs, *arguments: str | Path | Input) -> Command:
    return ["env", f"PYTHONPATH={inputs.build / 'python'}", PYTHON, *arguments]


def tables(inputs: Inputs) -> list[Table]:
    columns = python(inputs, SCRIPTS / "hottest_from_columns.py", inputs.by_llvm())
    text: Command = [PYTHON, SCRIPTS / "hottest_from_text.py", inputs.text()]
    return [Table("Python",
                  "Each script adds up all line counts by function. One takes the columns of "
                  "`lines()`, and the other parses the text form. Both times include starting "
                  "Python.",
                  [Processes("the hottest functions", columns, text, same_text, threaded=False,
                             reads=[inputs.by_llvm()])], peer="Parsing text", charted=False)]
