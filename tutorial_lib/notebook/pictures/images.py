"""A row of titled images."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from tutorial_lib.launch import to_host
from tutorial_lib.notebook.drawing.canvas import (
    FAULT,
    GREY,
    WIDTH,
    Picture,
    counted,
    figure,
    finish,
    ink_on,
    label,
)
from tutorial_lib.number_types import kind_of
from tutorial_lib.simulator.ptx.scalars import Array

_ACROSS, _TALLEST = 4, 2.8
_FEW_PIXELS = 64  # a side; up to this an image is a diagram, whose cells must stay sharp
_FEW_VALUES = 12
_NEGLIGIBLE = 1e-9  # of the scale; an end that is so small is the rounding error of a 0


def images(titled: Mapping[str, Any], *, limits: tuple[float, float] | None = None) -> Picture:
    """Draws images side by side, each under its title.

    Args:
        titled: The images by title, as in `{"input": photo, "blurred": result}`. Each is a host or device
            array of shape H×W, H×W×3 or H×W×4.
        limits: The lowest and the highest value of one scale for all the images. By default a grey image has
            a scale of its own, centred on zero if it has both signs, and colours run from 0 to 1, or to 255
            where the values do.

    Returns:
        A picture that shows itself in a notebook. Its `str` describes it in words.

    >>> print(tl.draw.images({"ramp": np.arange(6).reshape(2, 3)}))
    1 image: “ramp”, 2 by 3 pixels with values from 0 to 5.
    """
    if not isinstance(titled, Mapping) or not titled:
        raise TypeError('Give the images by title, as in images({"input": photo, "blurred": result}).')
    arrays = {str(title): _as_image(title, image) for title, image in titled.items()}
    across = len(arrays) if len(arrays) <= _ACROSS else 3 if len(arrays) in (5, 6, 9) else _ACROSS
    down = -(-len(arrays) // across)
    aspect = min(max(max(image.shape[0] / image.shape[1] for image in arrays.values()), 0.2), 2)
    widest = max(image.shape[1] for image in arrays.values())
    wide = min(WIDTH / across, _TALLEST / aspect, max(1.8, 0.5 * widest))
    has_scale = any(image.ndim == 2 for image in arrays.values())
    with figure(wide * across, down * (wide * aspect + 0.3 + 0.35 * has_scale)) as drawn:
        grid = drawn.subplots(down, across, squeeze=False).ravel()
        for axes in grid:
            axes.set_axis_off()
        for axes, (title, image) in zip(grid, arrays.items(), strict=False):
            axes.set_title(title, wrap=True)
            _frame(axes)
            if image.ndim == 3:
                axes.imshow(_colours(image, limits))
                continue
            shown = axes.imshow(image, **_scale(image, limits))
            if not _write_values(axes, shown, image, wide / image.shape[1]):
                _add_scale(axes, shown, image, wide * aspect)
        is_photograph = any(min(image.shape[:2]) > _FEW_PIXELS for image in arrays.values())
        described = "; ".join(_describe(title, image) for title, image in arrays.items())
        return finish(drawn, f"{counted(len(arrays), 'image')}: {described}.", is_photograph)


def _frame(axes: Any) -> None:
    """Without one, the white parts of an image would merge with the page."""
    from matplotlib.patches import Rectangle

    axes.add_artist(
        Rectangle((0, 0), 1, 1, transform=axes.transAxes, fill=False, ec=GREY, lw=0.5, clip_on=False)
    )


def _describe(title: str, image: Array) -> str:
    size, finite = f"{image.shape[0]} by {image.shape[1]} pixels", image[np.isfinite(image)]
    if image.ndim == 3 or not finite.size:
        return f"“{title}”, {size} {'in colour' if image.ndim == 3 else 'with no finite value'}"
    return f"“{title}”, {size} with values from {finite.min():.3g} to {finite.max():.3g}"


def _as_image(title: str, image: Any) -> Array:
    array = np.asarray(image if isinstance(image, list | tuple) else to_host(image))
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[..., 0]
    if not array.size or not (array.ndim == 2 or (array.ndim == 3 and array.shape[2] in (3, 4))):
        raise ValueError(f"{title!r} has the shape {array.shape}, but an image is H×W, H×W×3 or H×W×4.")
    if kind_of(array.dtype) not in "biuf":
        raise TypeError(f"{title!r} holds {array.dtype}, but an image holds real numbers. Try np.abs(image).")
    return array.astype(np.float64)


def _colours(image: Array, limits: tuple[float, float] | None) -> Array:
    image = np.nan_to_num(image, posinf=0, neginf=0)
    brightest = image.max()  # a sharpened image overshoots its range a little
    low, high = limits or (0, 1 if brightest <= 8 else 255 if brightest <= 8 * 255 else 65535)
    return np.asarray(np.clip((image - low) / (high - low), 0, 1))


def _scale(image: Array, limits: tuple[float, float] | None) -> dict[str, Any]:
    from matplotlib import colormaps

    finite = image[np.isfinite(image)]
    low, high = limits or ((finite.min(), finite.max()) if finite.size else (0, 1))
    if low >= 0 or min(-low, high) <= 0.25 * max(-low, high):
        return {"cmap": colormaps["gray"].with_extremes(bad=FAULT), "vmin": low, "vmax": high}
    if not limits:  # a few strong edges would leave all the others too faint to see
        usual = np.percentile(abs(finite), 99) if finite.size > _FEW_PIXELS**2 else 0
        high = usual if usual > 0.05 * max(-low, high) else max(-low, high)
        low = -high
    return {"cmap": colormaps["RdBu_r"].with_extremes(bad="black"), "vmin": low, "vmax": high}


def _write_values(axes: Any, shown: Any, image: Array, cell_width: float) -> bool:
    """Writes each value in its cell, as for a filter, if there is room."""
    if max(image.shape) > _FEW_VALUES:
        return False
    texts = {at: f"{value + 0:.3g}" for at, value in np.ndenumerate(image)}
    if 0.075 * max(map(len, texts.values())) > cell_width:
        return False
    for (row, col), text in texts.items():
        label(axes, col, row, text, color=ink_on(shown.to_rgba(image[row, col])), size=7.5)
    return True


def _add_scale(axes: Any, shown: Any, image: Array, height: float) -> None:
    """A colour bar, with a point at each end that the image goes beyond."""
    low, high = shown.get_clim()
    ends = ("neither", "min", "max", "both")[int((image < low).any()) + 2 * int((image > high).any())]
    place = axes.inset_axes((0.15, -0.13 / height, 0.7, 0.07 / height))
    bar = axes.figure.colorbar(shown, cax=place, orientation="horizontal", extend=ends)
    rounded = (0 if abs(end) < _NEGLIGIBLE * (high - low) else end for end in (low, high))
    bar.set_ticks([low, high], labels=[f"{end:.3g}" for end in rounded], size=7.5)
