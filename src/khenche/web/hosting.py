"""Put a web application on a port, and keep it there until it is told to stop."""

import errno
import ipaddress
import signal
import socket
import sys

import uvicorn
from starlette.types import ASGIApp

from khenche.errors import KhencheError


def is_loopback(host: str) -> bool:
    """Whether only this computer can reach `host`. No name but `localhost` is trusted to be so."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def listen(host: str, port: int) -> socket.socket:
    """Take a port, or any free one for 0. Connections wait from now until `run` answers them."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise KhencheError(
                f"Port {port} is in use. Stop the program that holds it, or choose another --port."
            ) from error
        raise KhencheError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Check --host and --port."
        ) from error
    # Connections inherit this. Without it a reply's body waits for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    return listener


def url_of(listener: socket.socket) -> str:
    """The address to open in a browser."""
    host, port = listener.getsockname()[:2]
    if ipaddress.ip_address(host).is_unspecified:
        host = socket.gethostname()
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def run(app: ASGIApp, listener: socket.socket) -> None:
    """Serve until Ctrl+C, SIGTERM or the terminal closes, and let running requests finish."""
    # No access log: an address can hold a person's secret link, or anything a client puts there.
    config = uvicorn.Config(
        app, log_level="warning", access_log=False, server_header=False, ws="none"
    )
    server = uvicorn.Server(config)
    # Uvicorn ends by raising the signal again, which would make an orderly stop look like a crash.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, server.handle_exit)
    if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # nohup
        signal.signal(signal.SIGHUP, server.handle_exit)
    server.run([listener])
