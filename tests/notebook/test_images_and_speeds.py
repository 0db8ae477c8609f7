from dataclasses import replace

import numpy as np
import pytest
from skimage import data

import tutorial_lib as tl
from tutorial_lib.benchmarks import Measurement, Run

COPY = Measurement("g", "copy", {"n": 1}, "copy", True, 1e-3, 0, bytes=2 * 10**9)
WORK = [
    Measurement("g", "work", {"n": n}, name, name == "peer", seconds * n, 0, flops=n * 10**10)
    for n in (1, 2)
    for name, seconds in (("peer", 1e-3), ("slow", 4e-3), ("fast", 5e-4))
]
RUN = Run("Test Card", "cupy", "", {}, (COPY, *WORK))


def test_bars_stand_beside_their_peer_and_name_the_card(drawn):
    picture = tl.draw.bars("work", ["slow"], run=RUN, n=2)
    assert str(picture) == "work, n = 2, recorded on Test Card\nslow: 8 ms  (0.25×)\npeer: 2 ms"
    assert [bar.get_width() for bar in drawn[0].axes[0].patches] == [8, 2]
    assert "Test Card" in drawn[0].axes[0].get_title("left")


def test_lines_follow_the_recorded_values(drawn):
    tl.draw.lines("work", "n", "fast", run=RUN)
    assert [list(line.get_ydata()) for line in drawn[0].axes[0].lines] == [[0.5, 1], [1, 2]]


def test_named_values_get_bars_from_zero_and_no_line(drawn):
    names = {1: "short", 2: "long"}
    run = replace(
        RUN, measurements=tuple(replace(m, parameters={"row": names[m.parameters["n"]]}) for m in WORK)
    )
    tl.draw.lines("work", "row", "fast", run=run)
    axes = drawn[0].axes[0]
    assert [bar.get_height() for bar in axes.patches] == [0.5, 1, 1, 2]
    assert [each.get_text() for each in axes.get_xticklabels()] == ["short", "long"]
    assert axes.get_ylim()[0] == 0 and not axes.lines


@pytest.mark.parametrize(("lowest", "shown"), [(1e-16, "0"), (1e-4, "0.0001")])
def test_a_scale_shows_a_rounding_error_as_zero(drawn, lowest, shown):
    tl.draw.images({"ramp": np.linspace(lowest, 0.5, 400).reshape(20, 20)})
    assert [each.get_text() for each in drawn[0].axes[0].child_axes[0].get_xticklabels()] == [shown, "0.5"]


def test_the_roofline_joins_counted_intensity_to_recorded_speed(inspect, drawn):
    tl.draw.roofline("work", {"slow": inspect("out[t] = x[t] * 3 + 1;")}, run=RUN, n=1)
    slope, ceiling, point = (line.get_xydata() for line in drawn[0].axes[0].lines)
    assert point[0] == pytest.approx([2 / 8, 2.5])
    assert slope[-1] == pytest.approx([5, 10]) == ceiling[0]


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda: tl.draw.bars("work", run=RUN), "n=1\n  n=2"),
        (lambda: tl.draw.bars("work", run=RUN, n=3), "n=1\n  n=2"),
        (lambda: tl.draw.bars("work", ["quick"], run=RUN, n=1), "'fast'"),
        (lambda: tl.draw.bars("work", run=RUN, n=1, unit="s"), "GB/s"),
        (lambda: tl.draw.lines("work", "size", run=RUN), "It has: n"),
        (lambda: tl.draw.bars("copy", run=replace(RUN, backend="simulator")), "timed the simulator"),
        (lambda: tl.draw.images([np.eye(2)]), "by title"),
        (lambda: tl.draw.images({"a": np.ones((3, 8, 8))}), r"\(3, 8, 8\)"),
        (lambda: tl.draw.images({"a": np.eye(2) * 1j}), "np.abs"),
    ],
)
def test_a_wrong_choice_says_what_there_is(draw, message):
    with pytest.raises((ValueError, TypeError, LookupError), match=message):
        draw()


def test_a_row_of_photographs_is_small():
    coffee = data.coffee()
    assert len(tl.draw.images({"a": coffee, "b": coffee / 255, "c": data.camera()}).data) < 75_000


def test_a_mask_shows_its_values(drawn):
    tl.draw.images({"mask": np.array([[0.25, -1], [-0.0, 200]])})
    assert [text.get_text() for text in drawn[0].axes[0].texts] == ["0.25", "-1", "0", "200"]


def test_images_are_scaled_as_they_are_stored(drawn):
    colour = np.full((2, 2, 3), 51, np.uint8)
    signed = np.array([[-1, 2], [np.nan, 0]], np.float32)
    tl.draw.images({"a": colour, "b": colour / 255, "c": colour * 1.0, "d": tl.to_device(signed)})
    *colours, grey = (axes.images[0] for axes in drawn[0].axes)
    assert [image.get_array()[0, 0, 0] for image in colours] == pytest.approx([0.2] * 3)
    assert grey.get_clim() == (-2, 2)


def test_images_are_described_for_a_reader_who_cannot_see_them():
    picture = tl.draw.images({"ramp": [[0, 1, 2], [3, np.nan, 4.5]], "photo": np.zeros((4, 5, 3))})
    assert str(picture) == (
        "2 images: “ramp”, 2 by 3 pixels with values from 0 to 4.5; “photo”, 4 by 5 pixels in colour."
    )
