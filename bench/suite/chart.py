"""The ratio to the fastest exact peer as an SVG bar chart."""

import math
from xml.etree import ElementTree

from suite.markdown import printable, threads_text
from suite.results import Results

COLOURS = ("#1f5fa8", "#e08a2e", "#3d9970", "#8e5ea2")
NAME_LENGTH = 28
LEFT, RIGHT, LEAST_WIDTH = 70, 10, 560
TOP, PLOT_HEIGHT, BOTTOM = 50, 150, 130
BAR, GAP = 12, 9


def shortened(name: str) -> str:
    text = printable(name)
    return text if len(text) <= NAME_LENGTH else f"{text[: NAME_LENGTH - 1]}…"


def draw(results: Results) -> str:
    columns = [
        (model.name, ratios)
        for model in results.whole_models()
        if any(ratios := [model.ratio(threads) for threads in results.threads])
    ]
    largest = max([1, *(ratio for _, ratios in columns for ratio in ratios if ratio)])
    tick = 0.5 if largest <= 4 else math.ceil(largest / 8)
    ticks = math.ceil(largest / tick)
    scale = PLOT_HEIGHT / (ticks * tick)
    column_width = BAR * len(results.threads) + GAP
    width, base = max(LEFT + column_width * len(columns) + RIGHT, LEAST_WIDTH), TOP + PLOT_HEIGHT
    svg = ElementTree.Element("svg", xmlns="http://www.w3.org/2000/svg")
    svg.attrib |= {"viewBox": f"0 0 {width} {base + BOTTOM}", "width": str(width)}
    svg.attrib |= {"font-family": "sans-serif", "font-size": "12"}

    def add(tag: str, text: str | None = None, **attributes: float | str) -> None:
        written = {
            key.replace("_", "-"): value if isinstance(value, str) else f"{value:.1f}"
            for key, value in attributes.items()
        }
        ElementTree.SubElement(svg, tag, written).text = text

    add("rect", width=width, height=base + BOTTOM, fill="white")
    title = "The fastest exact peer's time over ours. Above 1, Pinnace is the faster."
    add("text", title, x=width / 2, y=20, text_anchor="middle", font_size=14)
    for index, threads in enumerate(results.threads):
        x = LEFT + 100 * index
        add("rect", x=x, y=29, width=BAR, height=BAR, fill=COLOURS[index % len(COLOURS)])
        add("text", threads_text(threads), x=x + BAR + 4, y=39)
    for step in range(ticks + 1):
        y = base - step * tick * scale
        add("line", x1=LEFT - GAP, x2=width - RIGHT, y1=y, y2=y, stroke="#ddd")
        add("text", f"{step * tick:g}", x=LEFT - GAP - 4, y=y + 4, text_anchor="end")
    for column, (name, ratios) in enumerate(columns):
        left = LEFT + column * column_width
        middle = left + (column_width - GAP) / 2
        slant = f"translate({middle + 4:.1f} {base + 10}) rotate(-50)"
        add("text", shortened(name), transform=slant, text_anchor="end", font_size=11)
        for index, ratio in enumerate(ratios):
            if ratio:
                height, colour = ratio * scale, COLOURS[index % len(COLOURS)]
                x = left + index * BAR
                add("rect", x=x, y=base - height, width=BAR - 1, height=height, fill=colour)
    add("line", x1=LEFT - GAP, x2=width - RIGHT, y1=base - scale, y2=base - scale, stroke="#333")
    ElementTree.indent(svg)
    return ElementTree.tostring(svg, "unicode") + "\n"
