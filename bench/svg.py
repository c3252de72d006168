"""The shapes that the plots are made of."""

from html import escape


def text(x: int, y: int, words: object, anchor: str = "start", colour: str = "#333") -> str:
    shown = escape(str(words))
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}" fill="{colour}">{shown}</text>'


def line(points: list[tuple[int, int]], colour: str) -> str:
    path = " ".join(f"{x},{y}" for x, y in points)
    return f'<polyline points="{path}" fill="none" stroke="{colour}"/>'


def box(x: int, y: int, width: int, height: int, colour: str) -> str:
    return f'<rect x="{x}" y="{y}" width="{width}" height="{height}" fill="{colour}"/>'


def document(width: int, height: int, shapes: list[str]) -> str:
    size = f'viewBox="0 0 {width} {height}" width="{width}"'
    font = 'font-family="sans-serif" font-size="12"'
    root = f'<svg xmlns="http://www.w3.org/2000/svg" {size} {font}>'
    return "\n".join([root, box(0, 0, width, height, "white"), *shapes, "</svg>\n"])
