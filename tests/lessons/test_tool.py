import runpy
import sys
from pathlib import Path

import pytest

nbformat = pytest.importorskip("nbformat")

ROOT = Path(__file__).parents[2]
TOOL = runpy.run_path(str(ROOT / "tools" / "lessons.py"))
TEXT = """\
# %% [markdown]
# # Title
#
#     indented × text

# %% tags=["nbval-check-output"]
%%cuda -D N=1
#define M 2

# %%
# a comment
%time x = 1
"""


def test_text_survives_the_round_trip():
    notebook = TOOL["from_text"](TEXT)
    assert notebook.cells[0].source == "# Title\n\n    indented × text"
    assert notebook.cells[1].metadata.tags == ["nbval-check-output"]
    assert TOOL["to_text"](notebook) == TEXT


@pytest.mark.parametrize("path", sorted((ROOT / "notebooks").glob("*.ipynb")), ids=lambda path: path.stem)
def test_a_lesson_survives_the_round_trip(path):
    def content(notebook):
        return [(cell.cell_type, cell.source, cell.metadata.get("tags")) for cell in notebook.cells]

    lesson = TOOL["read"](path)
    assert content(TOOL["from_text"](TOOL["to_text"](lesson))) == content(lesson)


def test_a_blank_first_line_is_no_cell():
    assert TOOL["to_text"](TOOL["from_text"](f"\n{TEXT}")) == TEXT


def test_a_cell_that_would_come_back_as_two_has_no_text_form():
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell("a = 1\n# %%\nb = 2")])
    with pytest.raises(ValueError, match="would not come back"):
        TOOL["to_text"](notebook)


@pytest.mark.parametrize(
    "text",
    [
        "x = 1\n# %%\n",
        "# %%\n1\n# %% [markdwon]\n# words",
        "# %% tags=[a]\n1",
        "# %%\n%%cuda\n// '''\n\n# %%\n1",
    ],
)
def test_text_that_would_be_lost_or_misread_is_refused(text):
    with pytest.raises(ValueError, match="# %%"):
        TOOL["from_text"](text)


def test_only_the_text_form_needs_jupytext(monkeypatch):
    monkeypatch.setitem(sys.modules, "jupytext", None)
    tool = runpy.run_path(str(ROOT / "tools" / "lessons.py"))
    with pytest.raises(ValueError, match="pip install jupytext"):
        tool["from_text"](TEXT)


def test_a_run_is_saved_without_noise_and_the_same_each_time(tmp_path):
    text, path = tmp_path / "lesson.txt", tmp_path / "lesson.ipynb"
    cell = (
        "import sys, ipywidgets, IPython\nprint('a', flush=True)\nprint('50%', file=sys.stderr, flush=True)\n"
        f"display(ipywidgets.IntSlider())\nprint({str(ROOT / 'kernels')!r})"
    )
    text.write_text(f"# %%\n{cell}\n# %%\n1\n# %%\n1\n", encoding="utf-8-sig", newline="\r\n")
    assert TOOL["main"](["build", str(text), str(path)]) == 0
    first = path.read_bytes()
    saved = nbformat.reads(first.decode(), 4)
    assert [output.text.replace("\\", "/") for output in saved.cells[0].outputs] == ["a\n./kernels\n"]
    assert len({cell.id for cell in saved.cells}) == 3
    assert TOOL["run"](path)
    assert path.read_bytes() == first


def test_what_a_cuda_program_prints_to_standard_error_is_saved():
    printed = [("stdout", "a\n"), ("stderr", "line 3: "), ("stderr", "failed\n")]
    outputs = [nbformat.v4.new_output("stream", name=name, text=text) for name, text in printed]
    notebook = nbformat.v4.new_notebook(
        cells=[nbformat.v4.new_code_cell("%%cuda\nint main() {}", outputs=outputs)]
    )
    TOOL["normalise"](notebook)
    saved = [(output.name, output.text) for output in notebook.cells[0].outputs]
    assert saved == [("stdout", "a\n"), ("stderr", "line 3: failed\n")]


def test_a_notebook_that_fails_is_left_as_it_was(tmp_path, capsys):
    path = tmp_path / "lesson.ipynb"
    path.write_text("as it was")
    assert not TOOL["run"](path, TOOL["from_text"]("# %%\nassert 1 + 1 == 3, 'arithmetic'"))
    assert path.read_text() == "as it was"
    assert "arithmetic" in capsys.readouterr().out


def test_a_figure_takes_its_alt_text_from_the_cells_comment():
    notebook = TOOL["from_text"]("# %%\n# The plot shows a line\n# that rises.\nplt.plot(x)  # and no more")
    data = {"image/png": "", "text/plain": "<Figure size 640x480 with 1 Axes>"}
    notebook.cells[0].outputs = [nbformat.v4.new_output("display_data", data)]
    TOOL["normalise"](notebook)
    assert notebook.cells[0].outputs[0].metadata["image/png"]["alt"] == "The plot shows a line that rises."
