"""Writing harms nothing, and a command that could not finish never gives a verdict's status."""

import os
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from exactclass.errors import InputError
from exactclass.files import _stream_to, write_whole

only_on_posix = pytest.mark.skipif(os.name == "nt", reason="needs size limits, links, FIFOs or modes as POSIX has them")

FILES = {"train": "x,kind\n0,a\n2,a\n4,b\n6,b\n", "queries": "x\n1\n5\n", "answers": "a\nb\n"}
COMMON = "train.csv queries.csv --method lda --label kind"
CHECK = "check numpy --method covariance --run core/one-feature"


def in_a_process(command, most_bytes=None, **options):
    if most_bytes is not None:
        import resource

        options["preexec_fn"] = lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (most_bytes, most_bytes))
    words = [sys.executable, "-B", "-m", "exactclass", *command.split()]
    return subprocess.run(words, encoding="utf-8", **{"stderr": subprocess.PIPE} | options)


@only_on_posix
@pytest.mark.parametrize("unbuffered", ["", "1"])
@pytest.mark.parametrize("command", [f"predict {COMMON}", f"judge {COMMON} answers.csv --json"])
def test_a_full_standard_output(run, command, unbuffered):
    size = len(run(command, **FILES).out)
    with open("output", "w") as output:
        result = in_a_process(command, size - 2, stdout=output, env=os.environ | {"PYTHONUNBUFFERED": unbuffered})
    assert result.returncode == 2 and "Traceback" not in result.stderr
    assert result.stderr.endswith("exactclass: cannot write to standard output: File too large\n")


@only_on_posix
def test_the_status_gets_out_when_no_message_can(run):
    run(f"predict {COMMON}", **FILES)
    with open("output", "w") as output:
        assert in_a_process(f"judge {COMMON} answers.csv", 0, stdout=output, stderr=output).returncode == 2


@pytest.mark.parametrize(
    ("error", "message"),
    [
        (MemoryError(), "out of memory"),
        (RuntimeError("a fault"), "RuntimeError('a fault')"),
        (SystemExit(0), "SystemExit(0)"),
        (GeneratorExit(), "GeneratorExit()"),
    ],
)
def test_no_surprise_looks_like_a_verdict(run, monkeypatch, error, message):
    def fail(*_, **__):
        raise error

    monkeypatch.setattr("exactclass.cli.judge.judge", fail)
    result = run(f"judge {COMMON} answers.csv", **FILES)
    assert (result.status, result.out) == (2, "") and message in result.err


@only_on_posix
def test_a_link_is_written_through_and_the_mode_is_kept(tmp_path):
    link, target = tmp_path / "link", tmp_path / "folder" / "target"
    link.symlink_to("folder/target")
    write_whole(link, "old")
    target.chmod(0o640)
    write_whole(link, "new é\n")
    assert link.is_symlink() and target.read_bytes() == "new é\n".encode()
    assert stat.S_IMODE(target.stat().st_mode) == 0o640 and list(target.parent.iterdir()) == [target]


@only_on_posix
def test_a_loop_of_links_and_a_folder_are_left_alone(tmp_path):
    (loop := tmp_path / "loop").symlink_to("loop")
    for path in loop, tmp_path:
        with pytest.raises(InputError, match="cannot write"):
            write_whole(path, "text")
    assert loop.is_symlink()


@only_on_posix
def test_a_report_goes_into_a_fifo(run):
    os.mkfifo("fifo")
    reader = os.open("fifo", os.O_RDONLY | os.O_NONBLOCK)
    try:
        assert run(CHECK + " --junit fifo").status == 0
        assert os.read(reader, 2**16).startswith(b"<testsuites>") and Path("fifo").is_fifo()
    finally:
        os.close(reader)


def test_a_report_does_not_replace_the_file_of_standard_output(tmp_path):
    with (tmp_path / "log").open("w") as log:
        assert in_a_process(CHECK + " --junit log", stdout=log, cwd=tmp_path).returncode == 0
    text = (tmp_path / "log").read_text("utf-8")
    assert "</testsuites>" in text and "numpy-cov passes" in text


@only_on_posix
def test_a_write_that_fails_leaves_the_old_file(tmp_path):
    (report := tmp_path / "report.xml").write_text("old")
    result = in_a_process(CHECK + " --junit report.xml", 50, stdout=subprocess.PIPE, cwd=tmp_path)
    assert result.returncode == 2 and "cannot write report.xml" in result.stderr
    assert report.read_text() == "old" and list(tmp_path.iterdir()) == [report]


def test_a_draft_has_the_folder_and_the_rights_of_a_plain_file(tmp_path, monkeypatch):
    """On Windows a file takes its rights from the folder that it is made in, and keeps them when it is moved."""
    (plain := tmp_path / "plain").write_text("")
    drafts, replace = [], os.replace
    monkeypatch.setattr(os, "replace", lambda draft, path: drafts.append(Path(draft)) or replace(draft, path))
    for text in "first\n", "é\n":
        write_whole(new := tmp_path / "new", text)
        assert new.read_bytes() == text.encode() and new.stat().st_mode == plain.stat().st_mode
    assert [draft.parent for draft in drafts] == [tmp_path] * 2 and set(tmp_path.iterdir()) == {plain, new}


@pytest.mark.skipif(os.name != "nt", reason="only Windows refuses to replace a file that is open")
def test_a_file_that_is_open_elsewhere_is_left_as_it_was(tmp_path):
    (path := tmp_path / "table.csv").write_text("old")
    with path.open(), pytest.raises(InputError, match="cannot write"):
        write_whole(path, "new")
    assert path.read_text() == "old" and list(tmp_path.iterdir()) == [path]


def test_another_pipe_is_not_taken_for_standard_output(monkeypatch):
    reading, writing = os.pipe()
    other_reading, other_writing = os.pipe()
    with open(reading), open(writing, "w") as output, open(other_reading), open(other_writing, "w"):
        monkeypatch.setattr(sys, "stdout", output)
        assert _stream_to(os.fstat(other_writing)) is None


@only_on_posix
def test_if_one_of_a_pair_of_files_cannot_be_written_neither_is_replaced(tmp_path):
    (tmp_path / "rows.csv").write_text("x\n1\n5\n7\n")
    paths = [tmp_path / "indices.ivecs", tmp_path / "distances.npy"]
    for path in paths:
        path.write_text("old")
    command = "predict rows.csv --method neighbours -k 1 --save-indices indices.ivecs --save-distances distances.npy"
    # The indices take 24 bytes, and a .npy file over 128.
    assert "cannot write distances.npy" in in_a_process(command, 100, cwd=tmp_path).stderr
    assert [path.read_text() for path in paths] == ["old", "old"] and len(list(tmp_path.iterdir())) == 3
