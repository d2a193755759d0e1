import subprocess
import sys

import pytest

from dajare_rl.errors import DajareError
from dajare_rl.io.folders import claim, staged

HOLDER = """
import sys, pathlib
from dajare_rl.io.folders import claim
with claim(pathlib.Path(sys.argv[1])):
    print("held", flush=True)
    input()
"""


def test_a_failed_save_leaves_the_old_files(tmp_path):
    (tmp_path / "weights").write_text("old")
    with pytest.raises(DajareError, match="disk full"), staged(tmp_path) as stage:
        (stage / "weights").write_text("ne")
        raise OSError("disk full")
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("weights", "old")]


def test_one_command_holds_a_folder_and_what_its_kill_left_is_cleared(tmp_path):
    with subprocess.Popen(
        [sys.executable, "-c", HOLDER, tmp_path], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as other:
        assert other.stdout.readline().strip() == b"held"
        with pytest.raises(DajareError, match="another command is writing"):
            claim(tmp_path)
        other.kill()
    (tmp_path / ".saving").mkdir()
    (tmp_path / ".saving/half").touch()
    with claim(tmp_path), staged(tmp_path) as stage:
        (stage / "weights").touch()
    assert [file.name for file in tmp_path.iterdir()] == ["weights"]
