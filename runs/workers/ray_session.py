"""Start a private Ray, or join a user's. Nothing else in this project calls `ray.init`."""

import logging
import os
import secrets
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any
from unittest import mock

import psutil

from hardware.errors import EvocircuitError, InputError

OBJECT_STORE_BYTES = 1 << 30
_TOKEN = secrets.token_hex(32)  # one per process, because Ray reads it only once
# Ray would print to stdout, and call the actors that wait for a node an error.
_QUIET: dict[str, Any] = {"logging_level": logging.ERROR, "log_to_driver": False}


@contextmanager
def ray_session(address: str, cpus: int, wait_s: float) -> Iterator[None]:
    """Be connected to Ray within the block. A Ray that the caller has already started is used and left running."""
    if "ray" in sys.modules and sys.modules["ray"].is_initialized():
        yield
    elif address == "local":
        with local_ray(cpus):
            yield
    else:
        with _joined(address, wait_s):
            yield


@contextmanager
def private_network() -> Iterator[None]:
    """Make any Ray that starts within the block keep to loopback, demand a token and call nobody.

    By default Ray listens on every interface, opens a socket to a public address to learn its own, and asks
    cloud metadata services who it is. The last happens in its API server, which no option turns off.
    """
    with ExitStack() as stack:
        # Socket paths end at 107 bytes, which a long TMPDIR would pass.
        short = "/tmp" if len(tempfile.gettempdir()) > 20 and os.access("/tmp", os.W_OK) else None
        folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="ec", dir=short, ignore_cleanup_errors=True))
        environment = {
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # selects loopback on Linux too
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
            "RAY_AUTH_MODE": "token",
            "RAY_AUTH_TOKEN": _TOKEN,
            "RAY_TMPDIR": folder,
        }
        stack.enter_context(mock.patch.dict(os.environ, environment))
        try:
            stack.enter_context(mock.patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", new=False))
            stack.enter_context(mock.patch("ray._private.node.Node.start_api_server"))
        except AttributeError as error:
            raise EvocircuitError(
                f"This version of Ray cannot be kept off the network ({error}). Use threads, or start Ray yourself."
            ) from None
        yield


def node_options(cpus: int) -> dict[str, Any]:
    """Return the options of a private node, which looks for no accelerators."""
    return {
        "num_cpus": cpus,
        "num_gpus": 0,
        "resources": {"TPU": 0},
        "include_dashboard": False,
        "object_store_memory": OBJECT_STORE_BYTES,
    }


@contextmanager
def local_ray(cpus: int) -> Iterator[None]:
    """Run a private Ray within the block."""
    with private_network():
        import ray  # noqa: PLC0415 (it reads the environment on import)

        handler = signal.getsignal(signal.SIGTERM)
        try:
            ray.init(address="local", **_QUIET, **node_options(cpus))
            with _swept_up_if_killed(os.environ["RAY_TMPDIR"]):
                yield
        finally:
            ray.shutdown()
            if handler is not None and threading.current_thread() is threading.main_thread():
                signal.signal(signal.SIGTERM, handler)


@contextmanager
def _swept_up_if_killed(folder: str) -> Iterator[None]:
    """A SIGKILL of this process takes Ray's core with it, but leaves the raylet's agents and Ray's files."""
    raylets = [child for child in psutil.Process().children() if child.name() == "raylet"]
    agents = [
        str(agent.pid) for raylet in raylets for agent in raylet.children() if "agent" in str(agent.cmdline()).lower()
    ]
    script = 'read -r _; kill -9 "$@"; rm -rf "$0"'  # the read ends when the system closes our end of the pipe
    quiet = subprocess.DEVNULL
    with subprocess.Popen(
        ["sh", "-c", script, folder, *agents], stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, start_new_session=True
    ) as sweeper:
        try:
            yield
        finally:
            sweeper.kill()


@contextmanager
def _joined(address: str, wait_s: float) -> Iterator[None]:
    host, _, port = address.rpartition(":")
    if address != "auto":
        if not host or "/" in host or not port.isdecimal() or int(port) > 0xFFFF:
            raise InputError(f"--ray takes local, auto or HOST:PORT, not {address!r}.")
        try:
            socket.create_connection((host.strip("[]"), int(port)), min(wait_s, 10)).close()
        except OSError as error:
            raise EvocircuitError(f"No Ray cluster answers at {address}: {error}") from None
    import ray  # noqa: PLC0415 (slow to import)

    failures: list[Exception] = []

    def connect() -> None:
        try:
            ray.init(address=address, **_QUIET)
        except Exception as error:  # noqa: BLE001 (reported below)
            failures.append(error)

    # Ray retries for many minutes. In a thread it can be given up on, and it leaves the signal handlers alone.
    attempt = threading.Thread(target=connect, daemon=True)
    attempt.start()
    attempt.join(wait_s)
    if attempt.is_alive() or failures:
        reason = failures[0] if failures else f"no answer within {wait_s:g} s"
        raise EvocircuitError(f"Cannot join the Ray cluster at {address}: {reason}")
    try:
        yield
    finally:
        ray.shutdown()
