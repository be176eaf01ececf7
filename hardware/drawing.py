"""Pictures of designs as a few kinds of shape, in pixels from the top left."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple
from xml.etree import ElementTree

INK, FAINT, PAPER, BLUE, ORANGE = "#1c2430", "#66707e", "#ffffff", "#1f6fb2", "#c8551b"
LETTER_WIDTH = 0.6
"""Of a typical letter, as a share of the font's size."""
Point = tuple[float, float]


class Line(NamedTuple):
    """A line through some points."""

    points: Sequence[Point]
    colour: str = INK
    width: float = 1
    opacity: float = 1


class Box(NamedTuple):
    """A rectangle around a point, whose corners may be rounded up to a circle."""

    x: float
    y: float
    width: float
    height: float
    fill: str = PAPER
    radius: float = 0
    outline: str = INK


class Text(NamedTuple):
    """One line of text, whose middle is at the height y."""

    x: float
    y: float
    text: str
    anchor: Literal["start", "middle", "end"] = "start"
    size: float = 12
    colour: str = INK


def plain(text: str, most: int | None = None) -> str:
    """Return a user's text without the characters that XML or a terminal cannot take, and cut it short."""
    text = "".join(letter if letter.isprintable() else " " for letter in text)
    return text if most is None or len(text) <= most else f"{text[: most // 2]}…{text[1 - most // 2 :]}"


@dataclass
class Drawing:
    """Boxes cover lines, and texts cover both."""

    lines: list[Line] = field(default_factory=list)
    boxes: list[Box] = field(default_factory=list)
    curves: list[Line] = field(default_factory=list)  # inside boxes
    texts: list[Text] = field(default_factory=list)

    def dot(self, x: float, y: float, colour: str = INK) -> None:
        """Mark a junction."""
        self.boxes.append(Box(x, y, 4, 4, colour, 2, colour))

    def bounds(self) -> tuple[float, float, float, float]:
        """Return the left, top, width and height of all shapes, with a border."""
        points = [point for line in self.lines for point in line.points]
        for side in (-0.5, 0.5):
            points += [(box.x + side * box.width, box.y + side * box.height) for box in self.boxes]
            for x, y, text, anchor, size, _ in self.texts:
                shift = side + {"start": 0.5, "middle": 0, "end": -0.5}[anchor]
                points.append((x + shift * LETTER_WIDTH * size * len(text), y + side * size))
        xs, ys = zip(*points, strict=True)
        return min(xs) - 10, min(ys) - 10, max(xs) - min(xs) + 20, max(ys) - min(ys) + 20

    def svg(self) -> str:
        """Return an SVG document."""
        left, top, width, height = self.bounds()
        view = f"{left:.0f} {top:.0f} {width:.0f} {height:.0f}"
        root = ElementTree.Element("svg", xmlns="http://www.w3.org/2000/svg", viewBox=view, fill="none", stroke=INK)
        root.attrib |= {"width": f"{width:.0f}", "height": f"{height:.0f}", "font-family": "sans-serif"}

        def add(parent: ElementTree.Element, tag: str, **values: object) -> ElementTree.Element:
            spelled = {
                name.replace("_", "-"): f"{round(value, 2):g}" if isinstance(value, float) else str(value)
                for name, value in values.items()
                if (name, value) not in _DEFAULTS
            }
            return ElementTree.SubElement(parent, tag, spelled)

        def add_lines(lines: list[Line]) -> None:
            for points, colour, thickness, opacity in lines:
                path = " ".join(f"{round(x, 1):g},{round(y, 1):g}" for x, y in points)
                add(root, "polyline", points=path, stroke=colour, stroke_width=thickness, opacity=opacity)

        add(root, "rect", x=left, y=top, width=width, height=height, fill=PAPER, stroke="none")
        add_lines(self.lines)
        for x, y, wide, high, fill, radius, outline in self.boxes:
            add(
                root,
                "rect",
                x=x - wide / 2,
                y=y - high / 2,
                width=wide,
                height=high,
                rx=radius,
                fill=fill,
                stroke=outline,
            )
        add_lines(self.curves)
        writing = add(root, "g", stroke="none")
        for x, y, text, anchor, size, colour in self.texts:
            add(writing, "text", x=x, y=y + 0.35 * size, text_anchor=anchor, font_size=size, fill=colour).text = plain(
                text
            )
        return ElementTree.tostring(root, encoding="unicode") + "\n"


_DEFAULTS = (("stroke", INK), ("stroke_width", 1), ("opacity", 1), ("rx", 0), ("text_anchor", "start"))
