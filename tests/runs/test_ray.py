"""Real Ray, started only through `private_network`, which keeps it on loopback."""

import os
import signal
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest

import evocircuit as ec
from runs.workers.ray_session import local_ray, node_options, private_network
from tests.support import QUICK, checkpointed, command, outcome, sensor_table, wait_for

pytestmark = pytest.mark.xdist_group("ray")
LONG = QUICK | {"generations": 150, "population": 16, "checkpoint_every": 0}


def running(processes):
    def is_running(process):
        try:
            return process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return [process for process in processes if is_running(process)]


def actors(parent=None):
    found = []
    for process in (parent or psutil.Process()).children(recursive=True):
        try:
            if "IslandWorker.work" in " ".join(process.cmdline()):
                found.append(process)
        except psutil.NoSuchProcess:
            pass
    return found


@pytest.fixture(autouse=True)
def _no_process_is_left():
    before = set(psutil.Process().children(recursive=True))
    yield
    wait_for(lambda: not running(set(psutil.Process().children(recursive=True)) - before), 30)


@pytest.fixture(scope="module")
def on_threads(tmp_path_factory):
    return outcome(ec.evolve(sensor_table(), out=tmp_path_factory.mktemp("threads"), workers=1, **LONG).folder)


@contextmanager
def meanwhile(action):
    with ThreadPoolExecutor(1) as executor:
        future = executor.submit(action)
        yield
        future.result()


@contextmanager
def cluster(head_cpus):
    with private_network():
        from ray.cluster_utils import Cluster

        nodes = Cluster(initialize_head=True, head_node_args=node_options(head_cpus))
        try:
            yield nodes
        finally:
            nodes.shutdown()


def test_two_actors_give_the_same_files_and_use_only_loopback(table, on_threads):
    addresses, handler = set(), signal.getsignal(signal.SIGTERM)

    def look():
        wait_for(lambda: checkpointed("run") > 5)
        assert wait_for(actors)[0].environ()["RAY_AUTH_MODE"] == "token"
        for process in running([psutil.Process(), *psutil.Process().children(recursive=True)]):
            for connection in process.net_connections():
                addresses.update(end.ip.removeprefix("::ffff:") for end in (connection.laddr, connection.raddr) if end)

    with meanwhile(look):
        ec.evolve(table, ray="local", workers=2, out="run", **LONG)
    assert addresses == {"127.0.0.1"}
    assert outcome("run") == on_threads
    assert signal.getsignal(signal.SIGTERM) == handler
    assert not [name for name in os.environ if name.startswith("RAY_AUTH")]


def test_a_killed_actor_is_replaced_and_its_step_repeated(table, on_threads, caplog):
    def kill():
        wait_for(lambda: checkpointed("run") > 10)
        wait_for(actors)[0].kill()

    with meanwhile(kill):
        ec.evolve(table, ray="local", workers=2, out="run", **LONG)
    assert "worker was lost" in caplog.text
    assert outcome("run") == on_threads


def test_a_run_outlives_its_only_node_and_uses_those_that_join(table, on_threads, caplog):
    with cluster(head_cpus=0) as nodes:
        first = nodes.add_node(**node_options(2))

        with meanwhile(lambda: ec.evolve(table, ray=nodes.address, out="run", **LONG)):
            wait_for(lambda: checkpointed("run") > 10)
            nodes.remove_node(first, allow_graceful=False)
            assert checkpointed("run") < LONG["generations"]
            nodes.add_node(**node_options(1))
            nodes.add_node(**node_options(1))
    assert "worker was lost" in caplog.text
    assert outcome("run") == on_threads


def test_two_nodes_give_the_same_files_and_both_work(table, on_threads, monkeypatch):
    parents = set()

    def look():
        wait_for(lambda: parents.update(actor.ppid() for actor in actors()) or len(parents) == 2, 60)

    with cluster(head_cpus=1) as nodes:
        nodes.add_node(**node_options(1))
        monkeypatch.setenv("RAY_ADDRESS", nodes.address)
        with meanwhile(look):
            ec.evolve(table, ray="auto", out="run", **LONG | {"generations": 400})
        ec.evolve(table, ray="auto", out="short", **LONG)
    assert outcome("short") == on_threads


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM, signal.SIGINT])
def test_a_stopped_driver_leaves_no_process_and_resumes_on_threads(table, on_threads, number):
    table.to_csv("data.csv", index=False)
    options = ["--generations", 150, "--population", 16, "--set", "refine_steps=60", "--checkpoint-every", 0]
    with subprocess.Popen(command("run", "data.csv", "--out", "run", "--ray", "local", *options)) as driver:
        wait_for(lambda: checkpointed("run") > 5)
        started = psutil.Process(driver.pid).children(recursive=True)
        driver.send_signal(number)
    assert driver.returncode == (-number if number == signal.SIGKILL else 128 + number)
    assert len(started) > 3
    wait_for(lambda: not running(started), 20)
    assert outcome(ec.resume("run", progress=False).folder) == on_threads


def test_users_terms_reach_the_workers_of_a_ray_that_is_left_running(table, monkeypatch, tmp_path):
    with local_ray(2):
        # The module appears after Ray has started, in a folder that workers know nothing of.
        (tmp_path / "mine").mkdir()
        (tmp_path / "mine/my_helpers.py").write_text("def worst(values): return values.min(axis=1)\n")
        (tmp_path / "mine/my_terms.py").write_text(
            "import my_helpers\ndef fair(m): return my_helpers.worst(m.recall)\n"
        )
        monkeypatch.syspath_prepend(tmp_path / "mine")
        from my_terms import fair

        price = 1e-4
        fitness = ec.term(fair) - ec.term(lambda m: price * m.area_mm2)
        on_ray = ec.evolve(table, fitness=fitness, ray="auto", **QUICK)
        assert outcome(on_ray.folder) == outcome(ec.evolve(table, fitness=fitness, **QUICK).folder)

        def broken(m):
            return {}["absent"]

        with pytest.raises(ec.TermError, match="'broken' raised KeyError") as failure:
            ec.evolve(table, fitness=broken, ray="local", **QUICK)
        assert "in broken" in "".join(failure.value.__notes__)

        with pytest.raises(ec.EvocircuitError, match="keep dying"):
            ec.evolve(table, fitness=lambda m: os._exit(1), ray="local", islands=1, **QUICK)
        assert sys.modules["ray"].is_initialized()


def test_a_term_that_cannot_travel_is_refused_by_name(table):
    lock = threading.Lock()
    with pytest.raises(ec.InputError, match="'guarded' cannot be sent"):
        ec.evolve(table, fitness=ec.term(lambda m: lock and m.accuracy, "guarded"), ray="local", **QUICK)


def test_a_cluster_with_no_free_cpu_gives_a_message(table):
    with local_ray(0), pytest.raises(ec.EvocircuitError, match="no free CPU for 2 s"):
        ec.evolve(table, ray="auto", ray_wait=2, **QUICK)


def test_a_wrong_address_gives_a_message(table):
    table.to_csv("data.csv", index=False)
    with private_network(), socket.socket() as not_ray:
        not_ray.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{not_ray.getsockname()[1]}"
        with pytest.raises(ec.EvocircuitError, match="No Ray cluster answers"):
            ec.evolve(table, ray=address, **QUICK)
        with pytest.raises(ec.InputError, match="HOST:PORT"):
            ec.evolve(table, ray="locl", **QUICK)
        not_ray.listen()
        arguments = command("run", "data.csv", "--ray", address, "--set", "ray_wait=2")
        done = subprocess.run(arguments, capture_output=True, text=True, timeout=60, check=False)
    assert (done.returncode, "Cannot join the Ray cluster" in done.stderr) == (1, True)
    assert not list(Path().glob("results/*/run.json"))
