"""The listening socket, and uvicorn on it."""

import ipaddress
import os
import re
import socket
from collections.abc import Sequence

import uvicorn

from dajare_rl.errors import DajareError
from dajare_rl.web.app import Models, create_app
from dajare_rl.web.connections import TimedConnection

MAX_CONNECTIONS = 512
IDLE_SECONDS = 75
"""Longer than clients keep an idle connection, or one could send a request just as the server closes it."""


def listen(host: str, port: int) -> socket.socket:
    if not 0 <= port < 2**16:
        raise DajareError(f"port must be from 0 to 65535, not {port}")
    try:
        # IPv4 first: a browser tries both addresses of localhost, and many bots try only 127.0.0.1.
        family, *_, address = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM), key=lambda found: found[0])
    except (OSError, UnicodeError) as error:
        raise DajareError(f"{host!r} is not an address or a known host name; check --host") from error
    try:
        listener = socket.create_server(address[:2], family=family)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else error
        raise DajareError(f"cannot listen on {host}, port {port}: {cause}; choose another --port or --host") from error
    # asyncio does this only for sockets of its own. Without it, each response on a kept connection waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def is_loopback(address: str) -> bool:
    return ipaddress.ip_address(address).is_loopback


def url_of(listener: socket.socket) -> str:
    address, port = listener.getsockname()[:2]
    return f"http://{_in_url(address)}:{port}/"


def answered_hosts(address: str, others: Sequence[str]) -> list[str]:
    """Any site can point its own name at 127.0.0.1, so on loopback only our names are answered."""
    for name in others:
        if not re.fullmatch(r"[\w.-]+|\[[\da-fA-F:]+\]", name, re.ASCII):
            raise DajareError(f"--allow-host takes a name alone, with no scheme or port, not {name!r}")
    if not others and not is_loopback(address):
        return ["*"]
    return ["localhost", "127.0.0.1", "[::1]", _in_url(address), *others]


def create_server(models: Models, hosts: Sequence[str]) -> uvicorn.Server:
    app = create_app(models, hosts, stopping=lambda: server.should_exit)
    config = uvicorn.Config(
        app, log_level="error", access_log=False, server_header=False, lifespan="off", ws="none", http=TimedConnection,
        limit_concurrency=MAX_CONNECTIONS, timeout_graceful_shutdown=60, timeout_keep_alive=IDLE_SECONDS,
    )  # fmt: skip
    server: uvicorn.Server = uvicorn.Server(config)
    return server


def _in_url(address: str) -> str:
    return f"[{address}]" if ":" in address else address
