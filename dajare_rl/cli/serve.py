"""`dajare serve`."""

import argparse
import sys
from collections.abc import Sequence

from dajare_rl.cli.generate import add_rewriter_options
from dajare_rl.errors import DajareError

INSTALL = 'pip install --upgrade fastapi uvicorn (or, in a clone of the project, pip install ".[web]")'


def run(argv: Sequence[str]) -> None:
    parser = argparse.ArgumentParser(prog="dajare serve", description="Serve a web page and a JSON API, until Ctrl-C.")
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: this machine only)")
    parser.add_argument("--port", type=int, default=8000, help="0 takes any free port (default 8000)")
    parser.add_argument(
        "--allow-host", action="append", default=[], metavar="NAME", help="a host name to answer to, such as a proxy's"
    )
    add_rewriter_options(parser)
    parser.add_argument("--detector", metavar="DIR", help="a detector from train-classifier")
    parser.add_argument("--rater", metavar="DIR", help="a rater from train-rater")
    arguments = parser.parse_args(argv)
    try:
        from dajare_rl.web import server
    except ImportError as error:
        if (error.name or "").partition(".")[0] not in ("fastapi", "h11", "pydantic", "starlette", "uvicorn"):
            raise
        raise DajareError(f"serve needs the web extra: {INSTALL}") from error

    # The port comes first, so that a busy one is reported before the wait for the models.
    with server.listen(arguments.host, arguments.port) as listener:
        address = listener.getsockname()[0]
        hosts = server.answered_hosts(address, arguments.allow_host)

        from dajare_rl.classifier import Detector
        from dajare_rl.classifier.rater import Rater
        from dajare_rl.rewriter import Rewriter
        from dajare_rl.web.app import Models

        detector, rater = Detector.load(arguments.detector), Rater.load(arguments.rater)
        rewriter = Rewriter.load(arguments.model, arguments.pairs, arguments.judge, arguments.device)
        ready = server.create_server(Models(rewriter, detector, rater), hosts)
        if not server.is_loopback(address):
            print("dajare: other machines can reach this server, and it asks for no password", file=sys.stderr)
        print(f"Serving on {server.url_of(listener)} (Ctrl-C stops it)", flush=True)
        ready.run([listener])
