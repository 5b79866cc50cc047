"""Ratios as bars on a logarithmic scale, in SVG."""
import math
from html import escape

LEFT, DECADE, ROW, TOP = 220, 190, 32, 44
COLOURS = "#e8833a", "#4a90d9"


def draw_bars(bars: dict[str, tuple[float, float]], legend: tuple[str, str]) -> str:
    bottom = TOP + ROW * len(bars)
    parts = [f'<svg xmlns="http://www.w3.org/2000/svg" width="720" height="{bottom + 26}" font-family="sans-serif" '
             'font-size="12"><rect width="100%" height="100%" fill="#fff"/>']
    for decade in range(3):
        x = LEFT + DECADE * decade
        parts.append(f'<path d="M{x} {TOP - 6}V{bottom}" stroke="#ccc"/>'
                     f'<text x="{x}" y="{bottom + 16}" text-anchor="middle">{10**decade}×</text>')
    for index, (title, colour) in enumerate(zip(legend, COLOURS)):
        x = LEFT + 210 * index
        parts.append(f'<rect x="{x}" y="12" width="11" height="11" fill="{colour}"/>'
                     f'<text x="{x + 16}" y="22">{escape(title)}</text>')
    for row, (name, ratios) in enumerate(bars.items()):
        parts.append(f'<text x="{LEFT - 8}" y="{TOP + ROW * row + 16}" text-anchor="end">{escape(name)}</text>')
        for index, (value, colour) in enumerate(zip(ratios, COLOURS)):
            y, width = TOP + ROW * row + 12 * index, max(1, round(DECADE * math.log10(value)))
            parts.append(f'<rect x="{LEFT}" y="{y}" width="{width}" height="11" fill="{colour}"/>'
                         f'<text x="{LEFT + width + 4}" y="{y + 10}" font-size="11">{value:.1f}</text>')
    return "\n".join([*parts, "</svg>\n"])
