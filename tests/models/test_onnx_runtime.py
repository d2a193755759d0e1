"""ONNX Runtime's own defaults, which are to report to its maker and to take every core."""

import os
import subprocess
import sys

import torch

from dajare_rl.models.network import open_network

SCRIPT = """
import os, sys
from dajare_rl.models.network import open_network

class Watch:
    def find_spec(self, name, *_):
        if name == "onnxruntime":
            assert os.environ["ORT_DISABLE_TELEMETRY"] == "1", "the opt-out comes too late"

sys.meta_path.insert(0, Watch())
assert "onnxruntime" not in sys.modules
print(open_network("ppo")._session.get_session_options().intra_op_num_threads)
"""


def test_telemetry_is_off_before_the_import_and_the_users_thread_limit_holds(tmp_path):
    env = {name: value for name, value in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"}
    env |= {"HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path), "OMP_NUM_THREADS": "3"}
    done = subprocess.run([sys.executable, "-c", SCRIPT], env=env, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("3\n", "")
    assert list(tmp_path.iterdir()) == []  # its telemetry keeps an identifier for the machine here


def test_the_count_that_a_trainer_gave_torch_holds(monkeypatch):
    monkeypatch.setattr(torch, "get_num_threads", lambda: 5)
    assert open_network("ppo")._session.get_session_options().intra_op_num_threads == 5
