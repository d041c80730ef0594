"""Files that a command is asked to write."""

import os
import stat
from pathlib import Path

import pytest

from featdojo.cli.files import check_output, write_output
from featdojo.errors import FeatdojoError

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs links, pipes and modes")


def test_a_check_leaves_no_trace_and_a_write_makes_the_folders(tmp_path):
    path = tmp_path / "März 9b" / "new" / "board.csv"
    check_output("--csv", path)
    assert not list(tmp_path.iterdir())
    write_output(path, b"whole")
    assert [file.read_bytes() for file in path.parent.iterdir()] == [b"whole"]


def test_an_input_under_another_name_is_refused(tmp_path):
    (tmp_path / "saved.json").write_bytes(b"{}")
    os.link(tmp_path / "saved.json", tmp_path / "board.csv")
    with pytest.raises(FeatdojoError, match="an input"):
        check_output("--csv", tmp_path / "board.csv", [tmp_path / "gone", tmp_path / "saved.json"])


@posix_only
def test_a_write_that_fails_halfway_leaves_the_old_file(tmp_path):
    import resource

    path, limits = tmp_path / "board.csv", resource.getrlimit(resource.RLIMIT_FSIZE)
    path.write_bytes(b"old")
    resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, limits[1]))
    try:
        with pytest.raises(FeatdojoError, match=r"board\.csv: cannot write there"):
            write_output(path, bytes(2 << 20))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]


@posix_only
def test_links_and_modes_stay_but_a_private_file_is_private(tmp_path):
    page, link = tmp_path / "index.html", tmp_path / "link.html"
    page.touch()
    page.chmod(0o664)
    link.symlink_to(page)
    write_output(link, b"new")
    assert (page.read_bytes(), stat.S_IMODE(page.stat().st_mode)) == (b"new", 0o664)
    write_output(link, b"secret", private=True)
    assert link.is_symlink() and stat.S_IMODE(page.stat().st_mode) == 0o600


@posix_only
def test_a_loop_of_links_is_refused(tmp_path):
    (tmp_path / "loop").symlink_to("loop")
    with pytest.raises(FeatdojoError, match="cannot write there"):
        check_output("--csv", tmp_path / "loop")


@posix_only
def test_a_pipe_is_written_to():
    reader, writer = os.pipe()
    with open(reader, "rb") as pipe, open(writer, "wb"):
        check_output("--csv", Path(f"/dev/fd/{writer}"))
        write_output(Path(f"/dev/fd/{writer}"), b"whole")
        assert pipe.read(5) == b"whole"
