"""What a convolution computes, and what happens at the edges of the image."""

from collections.abc import Sequence

import numpy as np

from tutorial_lib.notebook.diagrams.catalogue import sketched
from tutorial_lib.notebook.diagrams.sketch import (
    BODY,
    BUG,
    EMPTY,
    FOCUS,
    GLOBAL,
    NEUTRAL,
    REGISTERS,
    SMALL,
    Area,
    Cells,
    Colour,
    Point,
    Sketch,
)


def _table(sketch: Sketch, at: Point, values: Sequence[Sequence[object]], side: int, colour: Colour) -> Cells:
    rows, cols = len(values), len(values[0])
    return sketch.cells(at, rows, cols, side, colour, words=lambda row, col: values[row][col], size=BODY)


def _ghost(sketch: Sketch, area: Area, words: object = "") -> None:
    sketch.outline(area, EMPTY, dashed=True, width=1.2)
    sketch.text(area.centre, words, NEUTRAL)


def _heading(sketch: Sketch, area: Area, words: str, colour: Colour | None = None) -> None:
    sketch.text((area.top[0], area.y - 18), words, colour, bold=True)


@sketched(
    300,
    """The filter 1, 2, 1 slides along the input 4, 2, 7, 5, 1 in three steps. At each step, the three inputs
    under the filter are multiplied by the weights and added up, which gives the results 10, 15 and 21. In the
    first step the filter reaches past the left end, on to a ghost cell that counts as 0.""",
)
def sliding_filter(sketch: Sketch) -> None:
    values, weights, side = [0, 4, 2, 7, 5, 1, 0], [1, 2, 1], 31
    results = np.convolve(values, weights, "valid").tolist()
    for y, name in ((83, "input"), (139, "filter"), (235, "output")):
        sketch.text((8, y), name, align="left", bold=True)
    for step in range(3):
        x = 70 + 245 * step
        sketch.phase((x + 12, 22), step + 1, f"Computing out[{step}]")
        for end in (0, 6):
            _ghost(sketch, Area(x + end * side, 68, side, side), 0)
        _table(sketch, (x + side, 68), [values[1:-1]], side, GLOBAL)
        window = sketch.outline(Area(x + step * side, 68, 3 * side, side))
        mask = _table(sketch, (window.x, 124), [weights], side, NEUTRAL)
        out = _table(sketch, (x + side, 220), [results[: step + 1] + [""] * (4 - step)], side, GLOBAL)
        result = sketch.outline(out.part(0, step))
        for k in range(3):
            sketch.text((mask.part(0, k).top[0], 111), "×")
            sketch.arrow(mask.part(0, k).bottom, result.at(0.25 + k / 4, 0), FOCUS, width=1.3)
        terms = " + ".join(f"{values[step + k]}×{weights[k]}" for k in range(3))
        sketch.text((out.centre[0], 276), f"{terms} = {results[step]}", FOCUS)
    sketch.text((70, 55), "ghost cell", NEUTRAL, size=SMALL, align="left")


@sketched(
    270,
    """A 3 by 3 window is outlined on an image, around the pixel at row 2, column 3. Each of its nine pixels
    is multiplied by one weight of the filter. The nine products add up to 63, which is written to row 2,
    column 3 of the output.""",
)
def filter_window(sketch: Sketch) -> None:
    pixels = np.array(
        [[1, 1, 2, 2, 3, 3], [1, 2, 1, 2, 4, 5], [0, 1, 3, 5, 6, 7], [0, 2, 2, 4, 6, 8], [1, 1, 3, 5, 8, 9]]
    )
    weights = np.outer([1, 2, 1], [1, 2, 1])
    products = pixels[1:4, 2:5] * weights
    image = _table(sketch, (30, 62), pixels.tolist(), 30, GLOBAL)
    sketch.outline(image.part(1, 2, 3, 3))
    mask = _table(sketch, (270, 92), weights.tolist(), 30, NEUTRAL)
    terms = _table(sketch, (420, 92), products.tolist(), 30, REGISTERS)
    out = sketch.cells((600, 62), 5, 6, 30, GLOBAL)
    result = sketch.box(out.part(2, 3), FOCUS, products.sum(), strong=True, rounded=False)
    for array, name in ((image, "image"), (mask, "filter"), (terms, "products"), (out, "output")):
        sketch.text((array.top[0], 24), name, bold=True)
    for array in (image, out):
        for col in range(6):
            sketch.text((array.part(0, col).top[0], 51), col, NEUTRAL, size=SMALL)
        for row in range(5):
            sketch.text((array.x - 11, array.part(row, 0).left[1]), row, NEUTRAL, size=SMALL)
    sketch.text((240, 137), "×", size=24)
    sketch.text((390, 137), "=", size=24)
    sketch.arrow(terms.at(1, 0.3), result.at(0, 0.1), FOCUS, bend=-0.3)
    sketch.text((548, 82), "add up", FOCUS)
    sketch.text((30, 242), "The window is centred on row 2, column 3.", FOCUS, align="left")
    sketch.text((780, 242), "The result goes to row 2, column 3.", FOCUS, align="right")


@sketched(
    350,
    """A grid of 3 by 3 blocks, each 5 threads wide and 3 threads high, covers an image of 7 rows and 14
    columns. The last column and the last two rows of threads are out of range. The pixel at row 4, column 7
    belongs to thread (2, 1) of block (1, 1).""",
)
def threads_over_pixels(sketch: Sketch) -> None:
    def fill(row: int, col: int) -> str | None:
        return NEUTRAL.pale if row >= 7 or col >= 14 else None

    grid = sketch.cells((50, 46), 9, 15, 29, GLOBAL, fill=fill)
    sketch.text((grid.top[0], 14), "col, from x", NEUTRAL)
    sketch.text((14, grid.left[1]), "row, from y", NEUTRAL, rotation=90)
    for col in range(15):
        sketch.text((grid.part(0, col).top[0], 35), col, NEUTRAL, size=SMALL)
    for row in range(9):
        sketch.text((38, grid.part(row, 0).left[1]), row, NEUTRAL, size=SMALL)
    for y, x in np.ndindex(3, 3):
        block = sketch.outline(grid.part(3 * y, 5 * x, 3, 5), NEUTRAL, width=1.5)
        sketch.text((block.x + 6, block.y + 14), f"block ({x}, {y})", size=SMALL + 1, align="left")
    sketch.outline(grid.part(3, 5, 3, 5))
    pixel = sketch.box(grid.part(4, 7), FOCUS, strong=True, rounded=False)
    sketch.arrow((510, pixel.right[1]), pixel.right, FOCUS)
    sketch.text((516, pixel.right[1]), "thread (2, 1) of block (1, 1)", FOCUS, align="left", bold=True)
    sketch.text((516, 218), "col = 1 * 5 + 2 = 7\nrow = 1 * 3 + 1 = 4", align="left", code=True)
    sketch.text((516, 76), "grid  = (3, 3)\nblock = (5, 3)", align="left", code=True)
    sketch.legend(
        (50, 330), [(GLOBAL.pale, "a thread with a pixel"), (NEUTRAL.pale, "an out-of-range thread")]
    )


@sketched(
    250,
    """An image of 3 rows and 5 columns, with each pixel's flat index. A thread asks for row 1, column minus
    1, which is left of the image. The flat index is 1 times 5 minus 1, which is 4. In memory, element 4 is
    the last pixel of row 0.""",
)
def column_minus_one(sketch: Sketch) -> None:
    image = _table(sketch, (150, 40), np.arange(15).reshape(3, 5).tolist(), 34, GLOBAL)
    _heading(sketch, image, "The image, with flat indices")
    wanted = sketch.outline(image.part(1, -1), FOCUS, dashed=True)
    sketch.text((108, wanted.left[1]), "wanted: row 1,\ncolumn −1", FOCUS, size=SMALL, align="right")
    sketch.outline(image.part(0, 4), BUG)
    sketch.text((330, 57), "read instead: row 0, column 4", BUG, align="left")
    sketch.text((330, 110), "y * cols + x  =  1 * 5 + (-1)  =  4", align="left", code=True)
    flat = _table(sketch, (150, 176), [range(15)], 34, GLOBAL)
    sketch.text((138, flat.left[1]), "In memory", bold=True, align="right")
    for row in range(3):
        sketch.measure(sketch.outline(flat.part(0, 5 * row, 1, 5), GLOBAL, width=1), "bottom", f"row {row}")
    read = sketch.outline(flat.part(0, 4), BUG)
    sketch.line([wanted.bottom, (wanted.bottom[0], 154), (read.top[0], 154)], BUG, width=1.8)
    sketch.arrow((read.top[0], 153), read.top, BUG)


@sketched(
    220,
    """A 3 by 3 filter holds the weights A to I. Correlation lays it on the window as it is, so A meets the
    top left pixel. Convolution first flips it from left to right and from top to bottom, so A meets the
    bottom right pixel.""",
)
def flipped_filter(sketch: Sketch) -> None:
    letters = np.array(list("ABCDEFGHI")).reshape(3, 3)
    mask = _table(sketch, (346, 46), letters.tolist(), 36, NEUTRAL)
    plain = _table(sketch, (70, 46), letters.tolist(), 36, GLOBAL)
    flipped = _table(sketch, (622, 46), np.flip(letters).tolist(), 36, GLOBAL)
    for array, name, first in (
        (mask, "The filter", 0),
        (plain, "Correlation", 0),
        (flipped, "Convolution", 2),
    ):
        _heading(sketch, array, name)
        sketch.outline(array.part(first, first))
    sketch.arrow(mask.left, plain.right)
    sketch.arrow(mask.right, flipped.left)
    sketch.text((262, 76), "lay it on the\nwindow as it is", size=SMALL + 1)
    sketch.text((538, 76), "flip both axes, then\nlay it on the window", size=SMALL + 1)
    sketch.text((plain.top[0], 186), "y = row - 1 + i\nx = col - 1 + j", code=True)
    sketch.text((flipped.top[0], 186), "y = row + 1 - i\nx = col + 1 - j", code=True)
    sketch.text((mask.top[0], 178), "A is mask[0, 0]", FOCUS)


@sketched(
    300,
    """Five boundary rules extend the row 1, 2, 3, 4 by three ghost cells on each side. FILL adds zeros.
    NEAREST repeats the edge pixel. WRAP continues from the opposite edge. SYMM reflects the row, edge pixel
    included. MIRROR reflects it without repeating the edge pixel.""",
)
def boundary_rules(sketch: Sketch) -> None:
    rules = {
        "FILL": ("000", "000", "a fixed value", "constant"),
        "NEAREST": ("111", "444", "the edge pixel", "nearest"),
        "WRAP": ("234", "123", "the opposite side", "wrap"),
        "SYMM": ("321", "432", "a reflection that\nrepeats the edge pixel", "reflect"),
        "MIRROR": ("432", "321", "a reflection that\ndoes not repeat it", "mirror"),
    }
    for number, (rule, (before, after, meaning, scipy_name)) in enumerate(rules.items()):
        y = 50 + 49 * number
        row = _table(sketch, (222, y), ["1234"], 34, GLOBAL)
        for k in range(3):
            _ghost(sketch, row.part(0, k - 3), before[k])
            _ghost(sketch, row.part(0, k + 4), after[k])
        sketch.text((16, y + 17), rule, align="left", code=True, bold=True)
        sketch.text((484, y + 17), meaning, align="left", size=SMALL + 1)
        sketch.text((670, y + 17), f'"{scipy_name}"', align="left", code=True)
    for x, words in ((171, "ghost cells"), (290, "the image"), (409, "ghost cells")):
        sketch.text((x, 26), words, bold=True)
    sketch.text((484, 26), "taken from", bold=True, align="left")
    sketch.text((670, 26), "scipy.ndimage", bold=True, align="left")


@sketched(
    270,
    """A filter of 3 weights on an input of 6 elements, in three modes. The first and the last window of each
    are marked. Valid keeps the 4 windows that lie wholly inside the input. Same keeps 6, one for each
    element. Full keeps all 8 that touch the input.""",
)
def convolution_modes(sketch: Sketch) -> None:
    modes = {
        "valid": "The whole window is inside.\n6 − 3 + 1 = 4 results",
        "same": "The window's centre is inside.\n6 results",
        "full": "Any part of the window is inside.\n6 + 3 − 1 = 8 results",
    }
    for ghosts, (mode, meaning) in enumerate(modes.items()):
        centre = (135, 385, 655)[ghosts]
        sketch.text((centre, 20), f'"{mode}"', size=16, bold=True, code=True)
        row = sketch.cells((centre - 75, 80), 1, 6, 25, GLOBAL)
        for k in range(ghosts):
            _ghost(sketch, row.part(0, -1 - k))
            _ghost(sketch, row.part(0, 6 + k))
        out = sketch.cells((row.x + 25 * (1 - ghosts), 166), 1, 4 + 2 * ghosts, 25, GLOBAL)
        for start, result, name in ((-ghosts, 0, "first"), (3 + ghosts, out.cols - 1, "last")):
            window = row.part(0, start, 1, 3)
            sketch.measure(window, "top", f"{name}\nwindow", FOCUS, gap=3)
            cell = sketch.box(out.part(0, result), FOCUS, strong=True, rounded=False)
            for k in range(3):
                sketch.arrow(row.part(0, start + k).bottom, cell.at(0.25 + k / 4, 0), FOCUS, width=1)
        sketch.text((centre, 232), meaning)
    sketch.text((6, 94), "input", NEUTRAL, size=SMALL, align="left")
    sketch.text((6, 180), "output", NEUTRAL, size=SMALL, align="left")
