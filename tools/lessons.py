"""Runs the lessons and saves them with their outputs, and turns them into text and back.

python tools/lessons.py run [NOTEBOOK...] [--jobs N]   runs each in place; all, if none is named
python tools/lessons.py text NOTEBOOK TEXT             writes a notebook's cells as text, to edit
python tools/lessons.py build TEXT NOTEBOOK            makes the notebook from the text, and runs it
python tools/lessons.py refresh [NOTEBOOK...]          renews the set-up cell and metadata, without running
python tools/lessons.py stamp URL [NOTEBOOK...]        the same, with a repository's URL and badges

`run` and `build` refresh too. `stamp ""` removes a stamp. A notebook that fails is left as it was.
"""

import argparse
import hashlib
import os
import re
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import nbformat
import opening
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError

ROOT = Path(__file__).resolve().parent.parent
METADATA = {
    "accelerator": "GPU",  # Colab reads these two
    "colab": {"gpuType": "T4"},
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}
CELL_SECONDS = 600
WIDGET = "application/vnd.jupyter.widget-view+json"
TEXT_FORMAT = {
    "extension": ".py",
    "format_name": "percent",
    "comment_magics": False,
    "notebook_metadata_filter": "-all",
    "cell_metadata_filter": "tags,-all",
}
COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")


def _jupytext() -> Any:
    """Imported late, because an instructor who only stamps the lessons does not have it."""
    try:
        import jupytext
    except ModuleNotFoundError:
        raise ValueError(f"The text form needs jupytext: {sys.executable} -m pip install jupytext") from None
    return jupytext


def to_text(notebook: Any) -> str:
    """The percent format, with magics left as they are."""
    text: str = _jupytext().writes(nbformat.v4.new_notebook(cells=notebook.cells), dict(TEXT_FORMAT))
    for cell, again in zip(notebook.cells, from_text(text).cells, strict=False):
        if cell.source.strip() != again.source.strip():
            raise ValueError(f"This cell would not come back from text. Has it a `# %%` line?\n{cell.source}")
    return text


def from_text(text: str) -> Any:
    """Refuses the slips that jupytext passes over, which would turn prose into code or join two cells."""
    text = text.lstrip()  # or a blank first line would become the first code cell
    if not text.startswith("# %%"):
        raise ValueError("The text must begin with `# %%` or `# %% [markdown]`.")
    cells = _jupytext().reads(text, dict(TEXT_FORMAT)).cells
    for cell in cells:
        if odd := cell.metadata.get("title") or cell.metadata.get("incorrectly_encoded_metadata"):
            raise ValueError(
                f'{odd!r} is not part of a cell marker. Write it like: # %% [markdown] tags=["a"]'
            )
        if re.search(r"^# %%( |$)", cell.source, re.MULTILINE):
            raise ValueError(
                f"Triple quotes that are not closed hide a `# %%` line in this cell:\n{cell.source}"
            )
        cell.source = cell.source.strip("\n")
    return nbformat.from_dict({"cells": cells, "metadata": METADATA, "nbformat": 4, "nbformat_minor": 5})


def normalise(notebook: Any) -> None:
    """Leaves only what is the same on every run, so that a diff shows what the author changed."""
    notebook.metadata, notebook.nbformat_minor = nbformat.from_dict(METADATA), 5
    notebook.cells = [cell for cell in notebook.cells if cell.source.strip()]
    seen = Counter[str]()
    for cell in notebook.cells:
        seen[cell.source] += 1
        cell.id = hashlib.sha256(f"{seen[cell.source]} {cell.source}".encode()).hexdigest()[:8]
        cell.metadata = nbformat.from_dict({"tags": tags} if (tags := cell.metadata.get("tags")) else {})
        if cell.cell_type == "code":
            cell.outputs = _tidied(cell.outputs, is_cuda=cell.source.startswith("%%cuda"))
            _describe_figures(cell)


def _describe_figures(cell: Any) -> None:
    """Matplotlib gives a figure no alt text, so it comes from the cell's comment that begins "The plot"."""
    if comment := re.search(r"^# The plots? .*(\n# .*)*", cell.source, re.MULTILINE):
        words = comment[0].removeprefix("# ").replace("\n# ", " ")
        for output in cell.outputs:
            if output.get("data", {}).get("text/plain", "").startswith("<Figure"):
                output.data["text/plain"] = words
                output.metadata.setdefault("image/png", {})["alt"] = words


def _tidied(outputs: list[Any], is_cuda: bool) -> list[Any]:
    """Standard error is noise from libraries, except that a CUDA program reports its errors there."""
    kept: list[Any] = []
    for output in outputs:
        if (output.get("name") == "stderr" and not is_cuda) or WIDGET in output.get("data", {}):
            continue
        if output.output_type == "stream" and kept and kept[-1].get("name") == output.name:
            kept[-1].text += output.text
        else:
            kept.append(output)
    return [nbformat.from_dict(_without_paths(output)) for output in kept]


def _without_paths(value: Any) -> Any:
    if isinstance(value, dict):
        return {k: v if k.startswith("image/") else _without_paths(v) for k, v in value.items()}
    if isinstance(value, list):
        return list(map(_without_paths, value))
    if isinstance(value, str):
        for folder, stand_in in ((ROOT, "."), (Path(sys.prefix), "<python>"), (Path.home(), "~")):
            if len(folder.parts) > 1:
                value = re.sub(rf"(?<![\w/+]){re.escape(str(folder))}\b", stand_in, value)
    return value


def execute(notebook: Any) -> None:
    """Runs it with this very Python, in an empty folder, so that it can neither need nor leave a file."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        manager = AsyncKernelManager(
            kernel_name="python3", kernel_spec_manager=KernelSpecManager(kernel_dirs=[])
        )
        if sys.platform == "linux":  # no ports for parallel runs to fight over
            manager.transport, manager.ip = "ipc", str(Path(folder, ".kernel"))
        client = NotebookClient(notebook, manager, timeout=CELL_SECONDS, record_timing=False)
        path = os.pathsep.join(filter(None, [str(ROOT), os.environ.get("PYTHONPATH")]))
        # With a progress folder of its own, the author's solved exercises stay out of the saved notebook.
        environment = {**os.environ, "PYTHONPATH": path, "TUTORIAL_PROGRESS_DIR": str(folder)}
        client.execute(cwd=folder, env=environment, cleanup_kc=True)


def run(path: Path, notebook: Any = None) -> bool:
    """Runs and saves a notebook, and says how that went."""
    notebook = notebook or read(path)
    opening.put_in_place(notebook, path.name)
    start = time.monotonic()
    try:
        execute(notebook)
    except (CellExecutionError, CellTimeoutError, DeadKernelError) as error:
        print(f"{path.name} failed, and is left as it was.\n{COLOUR_CODE.sub('', str(error))}", flush=True)
        return False
    for output in (output for cell in notebook.cells for output in cell.get("outputs", ())):
        if output.get("name") == "stderr" and "Warning" in output.text:
            print(f"{path.name} warns, which learners will see:\n{output.text}")
    save(notebook, path)
    print(f"{path.name}: {time.monotonic() - start:.0f} s, {path.stat().st_size / 1000:.0f} kB", flush=True)
    return True


def refresh(paths: list[Path], stamp: str | None = None) -> None:
    """Changes either all of the notebooks or, if one is not a lesson, none."""
    notebooks = {path: read(path) for path in paths}
    for path, notebook in notebooks.items():
        if not opening.put_in_place(notebook, path.name, stamp):
            raise ValueError(f"The first code cell of {path} must begin with `# Set-up:`.")
    for path, notebook in notebooks.items():
        save(notebook, path)


def save(notebook: Any, path: Path) -> None:
    normalise(notebook)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(nbformat.writes(notebook) + "\n", encoding="utf-8", newline="\n")


def read(path: Path) -> Any:
    return nbformat.reads(path.read_text(encoding="utf-8-sig"), as_version=4)


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    lessons = sorted((ROOT / "notebooks").glob("*.ipynb"))
    commands = parser.add_subparsers(dest="command", required=True)
    running, refreshing, stamping = map(commands.add_parser, ("run", "refresh", "stamp"))
    stamping.add_argument("url", help="the repository that learners install the course from")
    stamping.add_argument("--branch", default="main", help="or a tag; the default is main")
    for command in (running, refreshing, stamping):
        command.add_argument("notebooks", nargs="*", type=Path, default=lessons)
    running.add_argument("--jobs", "-j", type=int, default=1)
    for name, operands in (("text", ("notebook", "text")), ("build", ("text", "notebook"))):
        command = commands.add_parser(name)
        for operand in operands:
            command.add_argument(operand, type=Path)
    args = parser.parse_args(argv)

    if args.command == "run":
        with ProcessPoolExecutor(args.jobs) as pool:
            return int(False in list(pool.map(run, args.notebooks)))
    if args.command == "refresh":
        refresh(args.notebooks)
        return 0
    if args.command == "stamp":
        stamp = opening.make_stamp(args.url, args.branch) if args.url else ""
        refresh(args.notebooks, stamp)
        print(f"{len(args.notebooks)} notebooks now install from {stamp or 'an uploaded wheel'}.")
        if stamp and "Open in Colab" not in opening.badges(stamp, ""):
            print("They have no Colab badge, because Colab opens repositories only on GitHub.")
        return 0
    if args.notebook.suffix != ".ipynb" or args.text.suffix == ".ipynb":
        parser.error("The notebook must end in .ipynb, and the text must not. Are the two swapped?")
    if args.command == "text":
        args.text.write_text(to_text(read(args.notebook)), encoding="utf-8", newline="\n")
        return 0
    return int(not run(args.notebook, from_text(args.text.read_text(encoding="utf-8-sig"))))


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except (OSError, ValueError) as problem:
        sys.exit(str(problem))
