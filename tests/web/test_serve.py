import os
import re
import signal
import subprocess
import sys

import httpx
import pytest

from dajare_rl.cli import main
from dajare_rl.web.server import answered_hosts, listen

SERVE = [sys.executable, "-m", "dajare_rl", "serve"]


@pytest.mark.skipif(sys.platform == "win32", reason="a child cannot be sent Ctrl-C")
def test_the_command_serves_on_loopback_until_ctrl_c(rewriter):
    text = "雨が降りそうなので傘を持って出かけた。"
    # Under another hash seed, so that an order which comes from a set would show as another result.
    env = os.environ | {"HF_HUB_OFFLINE": "1", "PYTHONHASHSEED": "1"}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*SERVE, "--port", "0"], text=True, env=env, **pipes) as process:
        try:
            url = re.search(r"http://127\.0\.0\.1:\d+/", process.stdout.readline()).group()
            with httpx.Client(base_url=url, timeout=120, trust_env=False) as client:
                answer = client.post("api/generate", json={"text": text, "seed": 3}).json()
                assert client.get("", headers={"host": "other.test"}).status_code == 400
            process.send_signal(signal.SIGINT)
            assert (process.communicate(timeout=120), process.returncode) == (("", "dajare: interrupted\n"), 130)
        finally:
            process.kill()
    assert [c["text"] for c in answer["candidates"]] == [c.text for c in rewriter.generate(text, seed=3).candidates]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--port {busy}", "port {busy}: Address already in use; choose another --port"),
        ("--port 70000", "port must be from 0 to 65535"),
        ("--port 0 --host a..b", "check --host"),
        ("--port 0 --allow-host https://puns.test", "a name alone"),
        ("--port 0 --model ./gone", "no model folder at ./gone"),
        ("--port 0 --detector ./gone", "gone"),
        ("--port 0 --rater ./gone", "gone is not a rater"),
    ],
)
def test_a_bad_start_gets_one_line_with_the_cause(capsys, flags, cause):
    with listen("127.0.0.1", 0) as other:
        busy = other.getsockname()[1]
        assert main(["serve", *flags.format(busy=busy).split()]) == 2
    out, err = capsys.readouterr()
    assert out == "" and len(err.splitlines()) == 1 and cause.format(busy=busy) in err


@pytest.mark.parametrize(
    ("argv", "status", "shown"),
    [
        ("serve", 2, "dajare: serve needs the web extra: pip install --upgrade fastapi uvicorn"),
        ("serve --help", 0, "usage: dajare serve"),
        ("detect 布団が吹っ飛んだ --json", 0, '{"text"'),
    ],
)
def test_without_the_extra(argv, status, shown):
    """Torch is hidden too, since none of these may wait for it."""
    hide = "import sys; sys.modules.update(dict.fromkeys(['fastapi', 'pydantic', 'starlette', 'uvicorn', 'torch']))"
    script = f"{hide}; from dajare_rl.cli import main; sys.exit(main())"
    done = subprocess.run([sys.executable, "-c", script, *argv.split()], capture_output=True, encoding="utf-8")
    assert done.returncode == status and (done.stderr + done.stdout).startswith(shown)


@pytest.mark.parametrize(
    ("address", "others", "anyone"),
    [("127.0.0.2", [], False), ("::1", [], False), ("0.0.0.0", [], True), ("0.0.0.0", ["puns.test"], False)],
)
def test_any_host_name_is_answered_only_off_loopback_and_with_no_list(address, others, anyone):
    assert ("*" in answered_hosts(address, others)) == anyone
