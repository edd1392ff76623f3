"""Outcomes as Markdown tables."""

from .measure import Cost, Outcome
from .model import ColdRead, Growth, Library, Processes, Sizes, Table

Results = list[tuple[Table, list[Outcome]]]


def number(value: float) -> str:
    return f"{value:,.0f}" if value >= 20 else f"{value:.1f}" if value >= 2 else f"{value:.2f}"


def duration(cost: Cost | None) -> str:
    if cost is None:
        return ""
    return f"{number(cost.seconds)} s" if cost.seconds >= 2 else f"{number(cost.seconds * 1e3)} ms"


def megabytes(cost: Cost) -> str:
    return f"{number(cost.size / 1e6)} MB"


def time_and_memory(cost: Cost) -> str:
    return f"{duration(cost)}, {megabytes(cost)}"


def speedup(outcome: Outcome) -> float:
    return outcome.peer.seconds / outcome.ours.seconds


def verdict(goal: str, met: bool) -> str:
    return goal if met else f"**{goal}: missed**"


def targets(outcome: Outcome) -> str:
    row, verdicts = outcome.row, []
    if isinstance(row, Sizes):
        if row.allowance:
            met = outcome.ours.size <= outcome.peer.size * (1 + row.allowance)
            verdicts.append(verdict(f"{row.allowance:+.0%}", met))
    elif isinstance(row, ColdRead):
        if row.allowance:
            met = outcome.ours.size <= outcome.peer.size * row.allowance
            verdicts.append(verdict(f"{row.allowance:.0%}", met))
    elif isinstance(row, Growth):
        if row.time_allowance:
            met = outcome.ours.seconds <= outcome.peer.seconds * row.time_allowance
            verdicts.append(verdict(f"{row.time_allowance:.3g}×", met))
        if row.memory_allowance:
            met = outcome.ours.size <= outcome.peer.size * row.memory_allowance
            verdicts.append(verdict(f"memory {row.memory_allowance:.3g}×", met))
    elif row.target:
        verdicts.append(verdict(f"{row.target:.3g}×", speedup(outcome) >= row.target))
    if isinstance(row, Processes) and row.memory_target:
        met = outcome.peer.size >= outcome.ours.size * row.memory_target
        verdicts.append(verdict(f"memory {row.memory_target:.3g}×", met))
    return ", ".join(verdicts)


def cells(outcome: Outcome, peer: str) -> dict[str, str]:
    """The row's cells, by column heading."""
    row, ours, theirs = outcome.row, outcome.ours, outcome.peer
    if isinstance(row, Sizes):
        return {"File": row.job, peer: megabytes(theirs), "sprof": megabytes(ours),
                "Growth": f"{ours.size / theirs.size - 1:+.1%}", "Target": targets(outcome)}
    if isinstance(row, ColdRead):
        return {"Job": row.job, "File": megabytes(theirs), "Read": megabytes(ours),
                "Share": f"{ours.size / theirs.size:.1%}", "Target": targets(outcome)}
    if isinstance(row, Growth):
        return {"Job": row.job, "Baseline": time_and_memory(theirs),
                "This job": time_and_memory(ours),
                "Time": f"{number(1 / speedup(outcome))}×", "Allowed": targets(outcome)}
    columns = {"Job": row.job, peer: duration(theirs), "sprof": duration(ours),
               "Faster": f"{number(speedup(outcome))}×", "Target": targets(outcome)}
    if isinstance(row, Library):
        return columns
    return columns | {peer: time_and_memory(theirs), "sprof": time_and_memory(ours),
                      "One thread": duration(outcome.one_thread),
                      "Just reading": duration(outcome.reading)}


def progress_line(table: Table, outcome: Outcome) -> str:
    (_, job), *figures = cells(outcome, table.peer).items()
    if outcome.ours.cpu_seconds:
        figures.append(("CPU", f"{duration(Cost(outcome.peer.cpu_seconds))} against "
                        f"{duration(Cost(outcome.ours.cpu_seconds))}"))
    return f"  {job}: " + "; ".join(f"{name} {value}" for name, value in figures if value)


def markdown(results: Results) -> str:
    lines = []
    for table, outcomes in results:
        rows = [cells(outcome, table.peer) for outcome in outcomes]
        columns = [column for column in rows[0] if any(row[column] for row in rows)]
        lines += [f"## {table.title}", "", table.method, "", f"| {' | '.join(columns)} |",
                  "|---" + "|--:" * (len(columns) - 1) + "|"]
        lines += [f"| {' | '.join(row[column] for column in columns)} |" for row in rows]
        lines.append("")
    return "\n".join(lines)
