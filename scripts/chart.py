"""The chart of docs/performance.md, drawn from that page's first table."""

import itertools
from xml.sax.saxutils import escape

ROW, LABEL_WIDTH, BAR_WIDTH, TOP = 20, 270, 230, 34
PANELS = [("Times less CPU than Go", "CPU ratio", "#2f6fab"), ("Times less memory than Go", "Memory ratio", "#b4651a")]


def first_table(page: str) -> list[dict[str, str]]:
    lines = itertools.dropwhile(lambda line: not line.startswith("|"), page.splitlines())
    table = itertools.takewhile(lambda line: line.startswith("|"), lines)
    titles, _, *rows = ([cell.strip() for cell in line.strip("|").split("|")] for line in table)
    return [dict(zip(titles, row, strict=True)) for row in rows]


def text(x: float, y: float, content: str, anchor: str = "start") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{escape(content)}</text>'


def draw(page: str) -> str:
    rows = [row for row in first_table(page) if "," not in row["Function"]]
    scale = BAR_WIDTH / max(float(row[column]) for row in rows for _, column, _ in PANELS)
    width, height = LABEL_WIDTH + len(PANELS) * (BAR_WIDTH + 50), TOP + ROW * len(rows) + 10
    parts = [f'<rect width="{width}" height="{height}" fill="white"/>']
    for number, row in enumerate(rows):
        parts.append(text(LABEL_WIDTH - 10, TOP + ROW * number + 12, f"{row['Function']}, {row['Resources']}", "end"))
    for panel, (title, column, colour) in enumerate(PANELS):
        left = LABEL_WIDTH + panel * (BAR_WIDTH + 50)
        parts.append(text(left, TOP - 12, title))
        for number, row in enumerate(rows):
            top, length = TOP + ROW * number, float(row[column]) * scale
            parts.append(f'<rect x="{left}" y="{top}" width="{length:.0f}" height="{ROW - 5}" fill="{colour}"/>')
            parts.append(text(left + length + 5, top + 12, row[column]))
    size = f'width="{width}" height="{height}" font-family="sans-serif" font-size="13"'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {size}>', *parts, "</svg>\n"])
