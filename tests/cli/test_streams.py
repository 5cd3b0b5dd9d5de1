"""Pipes that close, disks that fill and encodings that lack Greek lose no work and tell no lie."""

import os
import subprocess
import sys

import pytest

import frontier as fr
from frontier.base.files import write_text

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it uses /dev and POSIX pipes")

GAME = "--conditional 1,0 --conditional 0,1 --nature aware --actions 3 --minimize regret --tau 1"


def run(line, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
    return subprocess.run([sys.executable, "-m", "frontier", *line.split()], **options)


@pytest.fixture
def closed_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    yield writer
    os.close(writer)


def test_a_closed_pipe_is_never_a_no_and_costs_no_file(closed_pipe, tmp_path):
    line = f"check {GAME} --epsilon 1 --out {tmp_path / 'yes.json'}"
    assert run(line, stdout=closed_pipe, stderr=closed_pipe).returncode == 141
    assert fr.load(tmp_path / "yes.json").verdict == "yes"
    assert run("solve --help", stdout=closed_pipe).returncode == 141


def test_a_full_disk_gets_a_plain_message():
    with open("/dev/full", "w") as full:
        done = run("--version", stdout=full)
    assert done.returncode == 4 and done.stderr.endswith(b"No space left on device.\n")
    assert done.stderr.count(b"\n") == 1


def test_an_encoding_without_greek_still_prints():
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    assert run("solve --help", env=environment).returncode == 0
    table = run(f"solve {GAME} --format markdown", env=environment)
    assert table.returncode == 0 and "τ" in table.stdout.decode("utf-8")


def test_an_open_file_is_written_to_and_not_replaced(tmp_path):
    log = tmp_path / "log.txt"
    log.write_text("before\n")
    with log.open("a") as file:
        (tmp_path / "stdout").symlink_to(f"/dev/fd/{file.fileno()}")
        write_text(tmp_path / "stdout", "result\n")
        file.write("after\n")
    assert log.read_text() == "before\nresult\nafter\n"
