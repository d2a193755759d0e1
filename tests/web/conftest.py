import threading
from contextlib import ExitStack, contextmanager
from functools import cache

import httpx
import pytest

from dajare_rl import Detector, Rater
from dajare_rl.web.app import Models
from dajare_rl.web.server import answered_hosts, create_server, listen, url_of


@cache
def readers():
    return Detector.load(), Rater.load()


@contextmanager
def serving(rewriter):
    """The real server on a free loopback port. The socket listens from the start, so there is nothing to wait for."""
    with listen("127.0.0.1", 0) as listener:
        server = create_server(Models(rewriter, *readers()), answered_hosts("127.0.0.1", ["puns.test"]))
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        with httpx.Client(base_url=url_of(listener), timeout=120, trust_env=False) as client:
            thread.start()
            try:
                yield server, client
            finally:
                server.should_exit = True
                thread.join()


@pytest.fixture(scope="module")
def client(rewriter):
    with serving(rewriter) as (_, client):
        yield client


@pytest.fixture
def serve():
    with ExitStack() as stack:
        yield lambda rewriter: stack.enter_context(serving(rewriter))
