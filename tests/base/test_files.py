import os
import sys
from pathlib import Path

import pytest

from frontier.base.files import write_text

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="POSIX modes, links and pipes")


def test_a_file_keeps_its_mode_and_its_links(tmp_path):
    file, link = tmp_path / "private.json", tmp_path / "link.json"
    file.touch(0o600)
    link.symlink_to(file)
    write_text(link, "new")
    assert link.is_symlink() and file.read_text() == "new" and file.stat().st_mode & 0o777 == 0o600


def test_a_pipe_is_written_to_and_stays_a_pipe(tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)) as reader:
        write_text(pipe, "text")
        assert reader.read() == "text" and Path(pipe).is_fifo()
