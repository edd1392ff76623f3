"""Outcomes as an SVG bar chart. The scale is logarithmic, and a bar starts at equal speed."""

import math
from html import escape

from .llvm import LLVM_VERSION
from .model import ColdRead, Sizes
from .report import Results, number, speedup

WIDTH, AXIS, BARS, ROW = 860, 340, 440, 20


def text(x: float, y: float, content: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{escape(content)}</text>'


def chart(results: Results) -> str:
    groups = [(table.title, [(outcome.row.job, speedup(outcome)) for outcome in outcomes])
              for table, outcomes in results
              if table.charted and not isinstance(outcomes[0].row, (Sizes, ColdRead))]
    decades = math.ceil(math.log10(max([10.0] + [r for _, bars in groups for _, r in bars])))
    height = ROW * (4 + sum(len(bars) + 1.5 for _, bars in groups))

    def position(ratio: float) -> float:
        return AXIS + BARS * max(0, math.log10(ratio)) / decades

    shapes = [f'<rect width="{WIDTH}" height="{height:.0f}" fill="white"/>',
              text(12, ROW + 4, f"Times faster than LLVM {LLVM_VERSION}",
                   'font-size="16" font-weight="bold"')]
    for ratio in (10 ** decade for decade in range(decades + 1)):
        shapes += [f'<path d="M{position(ratio):.0f} {2.3 * ROW:.0f}V{height - ROW:.0f}" '
                   'stroke="#d0d7de"/>',
                   text(position(ratio), 2 * ROW, f"{ratio:,}×", 'text-anchor="middle"')]
    y = 2.0 * ROW
    for title, bars in groups:
        y += 1.5 * ROW
        shapes.append(text(12, y, title, 'font-weight="bold"'))
        for job, speed in bars:
            y += ROW
            shapes += [text(AXIS - 8, y, job.replace("`", ""), 'text-anchor="end"'),
                       f'<rect x="{AXIS}" y="{y - 12:.0f}" width="{position(speed) - AXIS:.0f}" '
                       'height="15" fill="#2f6fb3"/>',
                       text(position(speed) + 6, y, f"{number(speed)}×")]
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height:.0f}" '
                      'font-family="sans-serif" font-size="13" fill="#1f2328">', *shapes,
                      "</svg>\n"])
