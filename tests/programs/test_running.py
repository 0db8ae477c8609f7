"""A program as a process: what goes in, what comes out, and every way in which it can end."""

import _thread
import io
import re
import signal
import subprocess
import sys
import threading
import time
import uuid

import psutil
import pytest

import tutorial_lib as tl
from tests.programs.errands import ERRANDS, line_of
from tutorial_lib.compiler.whole import device_half
from tutorial_lib.programs import output

pytestmark = pytest.mark.usefixtures("simulator")
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs fork and signals")


def errand(*args, **options):
    return tl.run_program(ERRANDS, args, **options)


class Screen(io.StringIO):
    """Calls a function as soon as its text matches a pattern."""

    def __init__(self, pattern, function):
        super().__init__()
        self.pattern, self.function = pattern, function

    def flush(self):
        if self.function and re.search(self.pattern, self.getvalue()):
            function, self.function = self.function, None
            function()


def assert_ended(text):
    """The processes whose numbers the errand "loop" printed."""
    pids = re.findall(r"(?:parent|child) (\d+)", text)
    assert len(pids) == 2
    for pid in map(int, pids):
        for _ in range(1000):
            try:
                if psutil.Process(pid).status() == psutil.STATUS_ZOMBIE:
                    break
            except psutil.NoSuchProcess:
                break
            time.sleep(0.01)
        else:
            psutil.Process(pid).kill()
            pytest.fail(f"process {pid} was left running")


def test_arguments_reach_main_as_they_are(tmp_path):
    run = errand("arguments", "two words", "", "$HOME; *", 7, 0.5, tmp_path)
    assert run.stdout == f"[two words][][$HOME; *][7][0.5][{tmp_path}]"
    assert (run.returncode, run.findings, run.notes, run.device) == (0, [], [], "simulator")
    assert str(run) == "The program ran in the simulator, and ended with exit code 0. No bug was found."


def test_input_that_is_larger_than_a_pipe_comes_back_whole():
    text = "größe ✓ " * 50_000
    assert errand("echo", stdin=text).stdout == text
    assert errand("echo", stdin=b"a\xffb").stdout == "a\ufffdb"
    assert errand("arguments", stdin=text).returncode == 0  # it never reads


def test_the_exit_code_and_standard_error_are_kept_apart_from_the_output(capsys):
    run = errand("exit", 3)
    assert (run.stdout, run.stderr, run.returncode, run.findings) == ("", "giving up\n", 3, [])
    assert capsys.readouterr() == ("", "giving up\n")
    assert run.heading.endswith("exit code 3. The simulator found nothing that explains this code.")


def test_files_are_in_the_working_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    errand("file", "out.txt")
    assert (tmp_path / "out.txt").read_text() == "written"


def test_output_appears_while_the_program_runs(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "stdout", Screen("waiting", (tmp_path / "go").touch))
    assert errand("wait for file", tmp_path / "go", timeout=60).returncode == 0


def test_a_kernel_prints_in_order_with_the_host():
    assert errand("kernel", 1).stdout == "before\nfrom the device\nafter\n"


def test_a_finding_is_announced_even_if_the_run_is_never_shown(capsys):
    run = errand("kernel", 2)
    assert [(each.kind, each.line) for each in run.findings] == [("out_of_bounds", line_of("past the end"))]
    assert capsys.readouterr().err.startswith(f"Found: out_of_bounds at line {line_of('past the end')}")
    assert "There is 1 finding" in str(run) and "out[threadIdx.x] = 1" in str(run)


@pytest.mark.parametrize("way", ["null", "abort"])
def test_a_crash_is_a_finding_and_loses_no_output(way):
    run = errand(way)
    assert run.stdout == "last words\n" and run.returncode != 0
    assert [each.kind for each in run.findings] == ["crash"]
    assert way == "abort" or run.findings[0].line == line_of("crashes")


@posix
def test_a_time_out_ends_the_program_and_its_children_and_says_where_it_was():
    run = errand("loop", timeout=1)
    assert [(each.kind, each.line) for each in run.findings] == [("timeout", line_of("loops"))]
    assert "was stopped" in run.heading and "after 1 s" in str(run)
    assert_ended(run.stdout)


def test_a_time_out_stops_a_kernel_too():
    errand("kernel", 1)  # so that no build counts against the time
    run = errand("spin", timeout=1.5)
    assert [each.kind for each in run.findings] == ["timeout"]
    assert "kernel spin" in run.findings[0].message and run.stdout == "before\n"


@posix
def test_an_interrupt_ends_the_program_and_its_children(monkeypatch):
    screen = Screen(r"(?s)\d\n.*\d\n", lambda: signal.pthread_kill(main_thread, signal.SIGINT))
    main_thread = _thread.get_ident()
    monkeypatch.setattr(sys, "stdout", screen)
    with pytest.raises(KeyboardInterrupt):
        errand("loop", timeout=60)
    assert_ended(screen.getvalue())
    assert errand("exit", 0).returncode == 0


@posix
def test_a_program_does_not_outlive_a_python_that_is_killed():
    command = [sys.executable, "-m", "tutorial_lib", "run", ERRANDS, "--simulator", "--", "loop"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as python:
        printed = python.stdout.readline() + python.stdout.readline()
        python.kill()
    assert_ended(printed)


def test_long_output_is_kept_but_only_its_beginning_is_shown(capsys):
    run = errand("lines", 5000)
    assert run.stdout.split() == [str(i) for i in range(5000)] and not run.findings
    *shown, last = capsys.readouterr().out.splitlines()
    assert shown == [str(i) for i in range(1000)] and ".stdout" in last


def test_a_flood_is_stopped(capsys):
    run = errand("flood")
    assert [each.kind for each in run.findings] == ["too_much_output"]
    assert len(run.stdout) <= output.MOST_BYTES and "32 MiB" in str(run)
    assert len(capsys.readouterr().out) < output.MOST_SHOWN_CHARACTERS + 100


def test_a_flood_of_short_lines_is_stopped_too(monkeypatch):
    monkeypatch.setattr(output, "MOST_LINES", 2000)
    assert [each.kind for each in errand("lines", 10**9).findings] == ["too_much_output"]


def test_several_files_make_one_program_however_they_were_saved(tmp_path):
    folder = tmp_path / "my café"
    folder.mkdir()
    (folder / "fill.h").write_text("int filled(int value);\n", encoding="utf-16")
    (folder / "fill.cu").write_bytes(
        b'\xef\xbb\xbf#include "fill.h"\r\n__device__ int cell;\r\n'
        b"__global__ void fill(int v) { cell = v; }\r\n"
        b"int filled(int v) { fill<<<1, 1>>>(v + 1);\r\n"
        b"cudaMemcpyFromSymbol(&v, cell, sizeof v); return v; }\r\n"
    )
    (folder / "main.cpp").write_text('#include "fill.h"\nint main() { return filled(41); }')
    run = tl.run_program([folder / "main.cpp", str(folder / "fill.cu")])
    assert (run.returncode, run.findings) == (42, [])
    with pytest.raises(tl.CompileError, match="filled"):
        tl.run_program(folder / "main.cpp")


def test_a_compile_error_names_its_line():
    with pytest.raises(tl.CompileError, match=r"line 2: .*missing"):
        tl.run_program("int main() {\n    return missing;\n}")


def test_a_kernel_called_like_a_function_is_told_how_to_launch():
    with pytest.raises(tl.CompileError, match="A kernel is launched, and not called"):
        tl.run_program("__global__ void nothing() {}\nint main() { nothing(); }")


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"args": "1 2"}, r"Write args=\['1', '2'\]"),
        ({"args": 3}, "must be a list"),
        ({"args": [[1, 2]]}, r"one is \[1, 2\]"),
        ({"args": ["a\0"]}, "zero byte"),
        ({"stdin": ERRANDS}, "read_bytes"),
        ({"timeout": 0}, "above 0"),
        ({"timeout": float("nan")}, "above 0"),
        ({"timeout": "5"}, "number of seconds"),
        ({"source_or_path": []}, "is empty"),
        ({"source_or_path": 5}, "its text, a file's path"),
        ({"source_or_path": "absent.cu"}, "There is no file 'absent.cu'"),
    ],
)
def test_bad_input_is_explained(given, words):
    with pytest.raises(tl.TutorialError, match=words):
        tl.run_program(**{"source_or_path": ERRANDS, **given})


@pytest.mark.parametrize("card", [None, "T4"])
def test_the_kernels_are_compiled_once_while_the_host_code_is(card, monkeypatch):
    threads, compile_ = [], device_half._compile

    def recording(*args):
        threads.append(threading.current_thread())
        return compile_(*args)

    monkeypatch.setattr(device_half, "_compile", recording)
    uncached = f"// {uuid.uuid4()}\n__global__ void idle() {{}}\nint main() {{ idle<<<1, 1>>>(); }}"
    with tl.use_backend("simulator", card=card):
        assert tl.run_program(uncached).returncode == 0
    assert len(threads) == 1 and threads[0] is not threading.current_thread()
