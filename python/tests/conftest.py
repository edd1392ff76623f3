# mypy: ignore-errors
import pytest


@pytest.fixture(autouse=True)
def work_in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def pytest_terminal_summary(terminalreporter):
    """Reports skips in the words that ./dev test looks for."""
    for report in terminalreporter.stats.get("skipped", []):
        reason = report.longrepr[-1].removeprefix("Skipped: ")
        terminalreporter.write_line(f"SKIPPED: {report.head_line}: {reason}")
