"""Convolution through the fast Fourier transform."""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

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


def _curve(sketch: Sketch, area: Area, values: NDArray[Any], colour: Colour) -> None:
    sketch.line([area.left, area.right], EMPTY, width=0.8)
    places = np.linspace(0, 1, values.size)
    sketch.line(
        [area.at(x, 0.5 - value / 2) for x, value in zip(places, values, strict=True)], colour, width=2
    )


@sketched(
    330,
    """A signal is the sum of a slow, a medium and a fast wave. The FFT separates them. A blur multiplies each
    wave by one number: 0.9 for the slow wave, 0.5 for the medium one and 0.1 for the fast one. The inverse
    FFT adds the scaled waves up again, which gives a smoother signal.""",
)
def filtering_waves(sketch: Sketch) -> None:
    t = np.linspace(0, 2 * np.pi, 300)
    waves, gains = np.array([np.sin(t), 0.6 * np.sin(4 * t + 1), 0.5 * np.sin(11 * t)]), (0.9, 0.5, 0.1)
    signal, result = Area(10, 120, 130, 110), Area(660, 120, 130, 110)
    _curve(sketch, signal, waves.sum(axis=0) / 2, GLOBAL)
    _curve(sketch, result, np.array(gains) @ waves / 2, GLOBAL)
    sketch.text((signal.top[0], 250), "signal", bold=True)
    sketch.text((result.top[0], 250), "blurred signal", bold=True)
    for k, (wave, gain) in enumerate(zip(waves, gains, strict=True)):
        before, after = Area(200, 62 + 85 * k, 140, 55), Area(460, 62 + 85 * k, 140, 55)
        _curve(sketch, before, wave, GLOBAL)
        _curve(sketch, after, gain * wave, GLOBAL)
        sketch.box(Area(368, before.left[1] - 16, 64, 32), FOCUS, f"× {gain}")
        sketch.arrow((148, 160 + 15 * k), (194, before.left[1]))
        sketch.arrow((606, before.left[1]), (652, 160 + 15 * k))
    sketch.phase((70, 24), 1, "FFT: split into waves")
    sketch.phase((330, 24), 2, "Scale each wave")
    sketch.phase((550, 24), 3, "Inverse FFT: add them up")
    sketch.text((400, 310), "the filter's spectrum", FOCUS, bold=True)


@sketched(
    240,
    """The spectrum of a real image of 6 rows and 8 columns has 6 rows and 5 columns. Its columns stand for 0
    to 4 cycles across the image. Its rows stand for 0, 1, 2, 3, minus 2 and minus 1 cycles down the image.
    Element (0, 0) is the sum of all pixels.""",
)
def real_spectrum_layout(sketch: Sketch) -> None:
    image = sketch.cells((30, 56), 6, 8, 24, GLOBAL)
    spectrum = sketch.cells((370, 56), 6, 5, (40, 24), GLOBAL)
    sketch.text((image.top[0], 220), "6 × 8 real numbers", bold=True)
    sketch.text((spectrum.top[0], 220), "6 × 5 complex numbers", bold=True)
    sketch.arrow((230, 128), (305, 128))
    sketch.text((266, 112), "rfft2", code=True)
    sketch.text((spectrum.top[0], 20), "cycles across", NEUTRAL)
    sketch.text((324, 128), "cycles down", NEUTRAL, rotation=90)
    for col in range(5):
        sketch.text((spectrum.part(0, col).top[0], 43), col)
    for row, cycles in enumerate(("0", "1", "2", "3", "−2", "−1")):
        sketch.text((362, spectrum.part(row, 0).left[1]), cycles, align="right")
    sketch.box(spectrum.part(0, 0), FOCUS, "sum", strong=True, rounded=False, size=SMALL)
    sketch.measure(spectrum.part(0, 0, 4, 5), "right", "row ≤ rows // 2:\ncycles = row")
    sketch.measure(spectrum.part(4, 0, 2, 5), "right", "below that:\ncycles = row − rows")


@sketched(
    300,
    """The FFT treats an array as if it repeated. Without padding, the window of the first element a reaches
    into the previous copy, and reads the last element f. With two elements of padding, a copy of f and a copy
    of a, the same window reads the copy of a, as the NEAREST boundary rule requires.""",
)
def circular_convolution(sketch: Sketch) -> None:
    def copy(at: Point, letters: str, colour: Colour) -> Cells:
        def fill(row: int, col: int) -> str | None:
            return EMPTY.pale if col >= 6 else colour.pale

        array = sketch.cells(
            at, 1, len(letters), 32, colour, fill=fill, words=lambda _, k: letters[k], size=BODY
        )
        for col in range(6, len(letters)):
            sketch.outline(array.part(0, col), EMPTY, dashed=True, width=1)
        return array

    cases = (
        (20, "abcdef", BUG, "Without padding", "The first window reads f, from the other end."),
        (166, "abcdeffa", FOCUS, "With padding", "The first window reads the padding, which we chose."),
    )
    for y, letters, colour, heading, meaning in cases:
        sketch.title((16, y), heading)
        width = 32 * len(letters)
        for side in (-1, 1):
            repeat = copy((272 + side * width, y + 44), letters, NEUTRAL)
            sketch.text((repeat.top[0], y + 30), "it repeats", NEUTRAL, size=SMALL)
        array = copy((272, y + 44), letters, GLOBAL)
        sketch.outline(array, GLOBAL, width=2)
        sketch.text((array.part(0, 0, 1, 6).top[0], y + 30), "the array", GLOBAL, size=SMALL)
        window = sketch.outline(array.part(0, -1, 1, 3), colour, width=3)
        sketch.text((window.x, y + 96), meaning, colour, align="left")
    sketch.text((496, 196), "padding", GLOBAL, size=SMALL)


def _scene() -> NDArray[Any]:
    """Bright sky over dark ground, so that it shows where each edge's padding comes from."""
    y, x = np.mgrid[:36, :48]
    scene = np.where(y < 26, 0.85, 0.2)
    scene[np.hypot(y - 8, x - 38) < 5] = 1
    scene[(abs(x - 16) < 8) & (y >= 16) & (y < 29)] = 0.55
    scene[(abs(x - 16) <= y - 6) & (y < 16)] = 0.05
    scene[(abs(x - 16) < 3) & (y >= 21) & (y < 29)] = 0.05
    return scene


def _thumbnail(sketch: Sketch, centre: Point, values: NDArray[Any], scale: float = 2.4) -> Cells:
    rows, cols = values.shape
    area = Cells(
        centre[0] - cols * scale / 2, centre[1] - rows * scale / 2, cols * scale, rows * scale, rows, cols
    )
    extent = (area.x, area.x + area.width, area.y + area.height, area.y)
    sketch.axes.imshow(
        values, "gray", vmin=0, vmax=1, extent=extent, aspect="auto", interpolation="nearest", zorder=1
    )
    sketch.outline(area, GLOBAL, width=1.5)
    return area


@sketched(
    610,
    """FFT convolution in five steps, with small pictures of the data. 1: the image is padded with ghost
    cells, and the filter is padded with zeros, with its centre moved to the corner. 2: an FFT turns each into
    a spectrum. 3: the two spectra are multiplied element by element. 4: an inverse FFT turns the product into
    a padded, blurred image. 5: the padding is cropped off. The filter's steps are needed only once.""",
)
def fft_pipeline(sketch: Sketch) -> None:
    scene, radius = _scene(), 4
    disc = (np.hypot(*np.mgrid[-radius : radius + 1, -radius : radius + 1]) <= radius).astype(float)
    padded = np.roll(np.pad(scene, radius, "edge"), (-radius, -radius), (0, 1))
    laid = np.roll(np.pad(disc, [(0, n - 1) for n in scene.shape]), (-radius, -radius), (0, 1))
    spectra = [np.fft.rfft2(laid / laid.sum()), np.fft.rfft2(padded)]
    spectra.append(spectra[0] * spectra[1])
    blurred = np.fft.irfft2(spectra[2])
    strengths = [abs(spectra[0]) ** 0.5, *(np.log1p(abs(each)) / 4.5 for each in spectra[1:])]
    rows = (
        (118, "Filter", (disc, laid, strengths[0]), ("9 × 9", "44 × 56, centre at (0, 0)", "44 × 29")),
        (298, "Image", (scene, padded, strengths[1]), ("36 × 48", "44 × 56", "44 × 29")),
        (516, "Result", (blurred[:36, :48], blurred, strengths[2]), ("36 × 48", "44 × 56", "44 × 29")),
    )
    sketch.box(Area(520, 8, 274, 594), NEUTRAL)
    sketch.title((240, 26), "Pixels: real numbers", align="center")
    sketch.title((657, 26), "Spectra: complex numbers", align="center")
    ends = []
    for y, name, pictures, sizes in rows:
        small, large, spectrum = (
            _thumbnail(sketch, (x, y), picture) for x, picture in zip((70, 290, 578), pictures, strict=True)
        )
        sketch.text((70, y - 60), name, bold=True)
        for area, size in zip((small, large, spectrum), sizes, strict=True):
            sketch.text((area.top[0], y + 67), size, NEUTRAL, size=SMALL)
        is_back = name == "Result"
        for start, end in ((small.right, large.left), (large.right, spectrum.left)):
            sketch.arrow(*((end, start) if is_back else (start, end)), width=2.5)
        sketch.phase((152, y - 20), 5 if is_back else 1, "Crop" if is_back else "Pad")
        sketch.phase((394, y - 20), 4 if is_back else 2, "Inverse FFT" if is_back else "FFT")
        if name != "Filter":
            sketch.outline(large.part(0, 0, 36, 48), FOCUS, width=2)
        ends.append(spectrum)
    sketch.text((290, 400), "Everything outside the\noutline is padding.", FOCUS, size=SMALL + 1)
    sketch.text((440, 146), "This row is needed only\nonce for each filter.", NEUTRAL, size=SMALL)
    times = sketch.box(Area(690, 276, 44, 44), FOCUS, "×", strong=True, size=26)
    sketch.line([ends[0].right, (712, 118), (712, 130)], width=2.5)
    sketch.arrow((712, 120), times.top, width=2.5)
    sketch.arrow(ends[1].right, times.left, width=2.5)
    sketch.line([times.bottom, (712, 336)], width=2.5)
    sketch.phase((672, 352), 3, "Multiply")
    sketch.text((712, 376), "element by element", size=SMALL)
    sketch.line([(712, 390), (712, 516), (700, 516)], width=2.5)
    sketch.arrow((710, 516), ends[2].right, width=2.5)


@sketched(
    420,
    """Overlap-save for 18 inputs, a filter of 3 weights and FFTs of size 8. The input is split into three
    segments of 8, which start 6 apart and so overlap by 2. Each segment is convolved through an FFT. The
    first and the last result of each are wrong, because their windows wrap around, and are discarded. The 6
    valid results of each segment are joined into the output.""",
)
def overlap_save(sketch: Sketch) -> None:
    def index(first: int, row: int, col: int) -> object:
        return first + col if 0 <= first + col < 18 else ""

    def kept(first: int, row: int, col: int) -> object:
        return first + col if 0 < col < 7 else "×"

    def fill(ends: str, row: int, col: int) -> str:
        return GLOBAL.strong if 0 < col < 7 else ends

    side = 25
    source = sketch.cells(
        (232, 36), 1, 18, side, GLOBAL, fill=lambda *_: GLOBAL.strong, words=partial(index, 0)
    )
    out = sketch.cells(
        (232, 340), 1, 18, side, GLOBAL, fill=lambda *_: GLOBAL.strong, words=partial(index, 0)
    )
    sketch.text((source.top[0], 20), "input", bold=True)
    for k in range(3):
        x, first = 133 + 224 * k, 6 * k - 1
        segment = sketch.cells(
            (x, 126), 1, 8, side, GLOBAL, fill=partial(fill, GLOBAL.pale), words=partial(index, first)
        )
        result = sketch.cells(
            (x, 250), 1, 8, side, GLOBAL, fill=partial(fill, BUG.strong), words=partial(kept, first)
        )
        sketch.arrow(
            sketch.outline(source.part(0, 6 * k, 1, 6), GLOBAL, width=2).bottom,
            segment.top,
            GLOBAL,
            width=2.5,
        )
        for col in (0, 7):
            if 0 <= first + col < 18:
                sketch.arrow(
                    source.part(0, first + col).bottom,
                    segment.part(0, col).top,
                    GLOBAL,
                    width=1.2,
                    dashed=True,
                )
            else:
                sketch.box(segment.part(0, col), EMPTY, rounded=False)
        convolve = sketch.box(
            Area(x + 4, 182, 192, 36), NEUTRAL, "FFT, multiply, inverse FFT", size=SMALL + 1
        )
        sketch.arrow(segment.bottom, convolve.top)
        sketch.arrow(convolve.bottom, result.top)
        sketch.arrow(
            result.bottom, sketch.outline(out.part(0, 6 * k, 1, 6), GLOBAL, width=2).top, GLOBAL, width=2.5
        )
    sketch.text((222, out.left[1]), "output", bold=True, align="right")
    for number, (y, name) in enumerate(((92, "Split"), (200, "Convolve"), (308, "Join")), 1):
        sketch.phase((20, y), number, name)
    entries = [
        (GLOBAL.pale, "halo"),
        (EMPTY.pale, "ghost cell"),
        (BUG.strong, "the window wrapped around: discarded"),
    ]
    sketch.legend((232, 398), entries)


@sketched(
    400,
    """Two ways to do overlap-save. With a library, seven kernels each read global memory and write it:
    split, the FFT of the rows, the FFT of the columns, multiply, the inverse FFT of the columns, the inverse
    FFT of the rows, and join. Fused, the same seven steps take three kernels, which hand the values from step
    to step in registers. The first kernel has two steps, the second has three, and the third has two.""",
)
def fused_fft_passes(sketch: Sketch) -> None:
    steps = ["split", "FFT of\nrows", "FFT of\ncolumns", "multiply"]
    steps += ["inverse of\ncolumns", "inverse of\nrows", "join"]
    pitch, width = 110, 92
    versions = (
        (24, "With a library: seven passes over global memory", (1,) * 7),
        (224, "Fused: three passes, and the values stay in registers within each", (2, 3, 2)),
    )
    for top, title, kernels in versions:
        sketch.title((18, top), title)
        memory = sketch.box(Area(18, top + 126, 764, 32), GLOBAL, "global memory")
        first = 0
        for count in kernels:
            left, span = 18 + pitch * first, pitch * (count - 1) + width + 12
            kernel = sketch.box(Area(left, top + 22, span, 62), REGISTERS)
            for k in range(count):
                area = Area(left + 6 + pitch * k, top + 30, width, 46)
                sketch.box(area, NEUTRAL, steps[first + k], size=SMALL + 1)
                if k:
                    x, y = area.left
                    sketch.arrow((x - pitch + width, y), (x, y), REGISTERS, width=2.5)
            low, high = memory.top[1], kernel.bottom[1]
            sketch.arrow((left + 30, low), (left + 30, high), GLOBAL, width=2.5)
            sketch.arrow((left + span - 30, high), (left + span - 30, low), GLOBAL, width=2.5)
            first += count
