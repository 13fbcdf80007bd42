"""Draws ratios as an SVG bar chart."""

from collections.abc import Mapping
from html import escape

WIDTH, LABEL_WIDTH, LONGEST_BAR, ROW_HEIGHT = 680, 250, 360, 30


def bar_chart(title: str, ratios: Mapping[str, float]) -> str:
    height = ROW_HEIGHT * (len(ratios) + 2)
    scale = LONGEST_BAR / max(ratios.values(), default=1)
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" font-family="sans-serif" '
        'font-size="14">',
        '<rect width="100%" height="100%" fill="white"/>',
        f'<text x="10" y="24" font-weight="bold">{escape(title)}</text>',
    ]
    for row, (label, ratio) in enumerate(ratios.items(), 2):
        baseline, length = row * ROW_HEIGHT, round(ratio * scale)
        lines += [
            f'<text x="{LABEL_WIDTH - 10}" y="{baseline}" text-anchor="end">{escape(label)}</text>',
            f'<rect x="{LABEL_WIDTH}" y="{baseline - 15}" width="{length}" height="20" fill="#3572b0"/>',
            f'<text x="{LABEL_WIDTH + length + 6}" y="{baseline}">{ratio:.1f}x</text>',
        ]
    return "\n".join([*lines, "</svg>", ""])
