import os
from pathlib import Path

import pytest

from eefsym.errors import InputError
from eefsym.files import write_file, write_files


def test_text_is_saved_as_utf8_in_a_folder_made_for_it(tmp_path):
    write_file(tmp_path / "new" / "a.txt", "η\n")
    assert (tmp_path / "new" / "a.txt").read_bytes() == b"\xce\xb7\n"


def test_no_file_of_a_set_changes_if_one_cannot_be_written(tmp_path):
    source, header = tmp_path / "kernels.c", tmp_path / "kernels.h"
    source.write_text("old")
    header.mkdir()
    with pytest.raises(InputError, match=r"kernels\.h: cannot write"):
        write_files({source: "new", header: "new"})
    assert source.read_text() == "old"
    assert sorted(tmp_path.iterdir()) == [source, header]


def test_an_interrupted_write_keeps_the_old_file_and_leaves_no_draft(tmp_path, monkeypatch):
    path = tmp_path / "report.html"
    path.write_text("old")

    def write_half(draft, data):
        draft.write_text("ne")
        raise KeyboardInterrupt

    monkeypatch.setattr(Path, "write_bytes", write_half)
    with pytest.raises(KeyboardInterrupt):
        write_file(path, "new")
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


def test_a_link_and_the_permissions_of_its_target_survive(tmp_path):
    target, link = tmp_path / "target", tmp_path / "link"
    target.write_text("old")
    target.chmod(0o600)
    link.symlink_to(target)
    write_file(link, "new")
    assert link.is_symlink()
    assert (target.read_text(), target.stat().st_mode & 0o777) == ("new", 0o600)


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)) as reader:
        write_file(pipe, "text")
        assert reader.read() == "text"
    assert pipe.is_fifo()
