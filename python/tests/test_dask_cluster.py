"""samebits.dask on two worker processes with different targets, on loopback."""

import os
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import dask
import numpy as np
import pytest
import samebits
import samebits.dask as sd
from distributed import Client, LocalCluster, WorkerPlugin, get_worker
from exact import assert_same_bits
from samebits import Accumulator, Stream

PATIENCE_SECONDS = 120
MEMORY_LIMIT = 300_000_000  # of each worker, whose interpreter takes a third of it


class OwnTarget(WorkerPlugin):
    """Worker 0 runs the scalar code, and worker 1 the best; after a restart too."""

    def setup(self, worker: Any) -> None:
        samebits.set_target("scalar" if worker.name == 0 else None)


@contextmanager
def two_workers(folder: Path, **options: Any) -> Iterator[Any]:
    # Without spilling or pausing, a worker that needs more than its limit dies.
    settings: dict[str, Any] = {
        f"distributed.worker.memory.{step}": False for step in ("target", "spill", "pause")
    }
    # A worker may wait this long for data from the one that was restarted.
    settings["distributed.comm.timeouts.connect"] = "15s"
    with (
        dask.config.set(settings | {"temporary-directory": str(folder)}),
        LocalCluster(
            n_workers=2,
            processes=True,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            worker_dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
            **options,
        ) as cluster,
        Client(cluster) as client,
    ):
        client.register_plugin(OwnTarget())
        yield client


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.05)


def logged_block(block: Any, folder: Path, block_id: Any = None) -> Any:
    """Leaves a file that says who made the block. The last one waits for the file "go"."""
    if block_id == (11, 1):
        wait_until((folder / "go").exists)
    (
        folder / f"block {block_id} by {get_worker().name} on {samebits.target()} in {os.getpid()}"
    ).touch()
    return block


def test_results_survive_different_targets_and_a_restart(tmp_path: Path) -> None:
    shape = (1200, 90)
    single = Stream(3).normal(shape, dtype=np.float32)
    x = sd.normal(Stream(3), shape, dtype=np.float32, chunks=(100, 50))
    x = x.map_blocks(logged_block, tmp_path, meta=np.empty((0, 0), np.float32))
    calls = [(name, axis) for name in ("sum", "mean", "var", "norm") for axis in (None, 0, 1)]
    lazy = [getattr(sd, name)(x, axis=axis) for name, axis in calls]
    expected = [getattr(samebits, name)(single, axis=axis) for name, axis in calls]
    lazy += [sd.dot(x[:, 0], x[:, -1]), sd.vecdot(x, x, axis=0)]
    expected += [samebits.dot(single[:, 0], single[:, -1]), samebits.vecdot(single, single, axis=0)]

    with two_workers(tmp_path, threads_per_worker=2, memory_limit=0) as client:
        futures = client.compute(lazy)
        wait_until(lambda: len(list(tmp_path.glob("block *"))) >= 20)
        sole_holders = [holders[0] for holders in client.who_has().values() if len(holders) == 1]
        victim = max(sole_holders, key=sole_holders.count)  # so the restart loses data
        client.restart_workers([victim], timeout=PATIENCE_SECONDS)
        assert not futures[0].done()
        (tmp_path / "go").touch()
        for result, wanted in zip(client.gather(futures), expected, strict=True):
            assert_same_bits(result, wanted)

    made = [file.name for file in tmp_path.glob("block *")]
    assert {name.split()[-3] for name in made} == {"scalar", samebits.targets()[-1]}


def peak_memory() -> int:
    return 1024 * int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def compute_within_the_limit(folder: Path, *lazy: Any) -> Any:
    with two_workers(folder, threads_per_worker=1, memory_limit=MEMORY_LIMIT) as client:
        processes = client.run(os.getpid)
        results = client.compute(lazy, sync=True)
        assert client.run(os.getpid) == processes
        peaks = list(client.run(peak_memory).values())
    print("peak bytes of each worker:", peaks)
    assert max(peaks) < MEMORY_LIMIT
    return results


@pytest.mark.long
def test_an_array_ten_times_the_memory_of_all_workers(tmp_path: Path) -> None:
    count = 10 * 2 * MEMORY_LIMIT // 4
    x = sd.uniform(Stream(5), count, -1, 1, dtype=np.float32, chunks=2_000_000)
    total, variance = compute_within_the_limit(tmp_path, sd.sum(x), sd.var(x))

    stream, moments = Stream(5), Accumulator("moments")
    while moments.count < count:
        moments.add(stream.uniform(300_000, -1, 1, dtype=np.float32))
    assert_same_bits(total, moments.sum(np.float32))
    assert_same_bits(variance, moments.var(np.float32))


@pytest.mark.long
def test_the_columns_of_a_short_wide_array(tmp_path: Path) -> None:
    """A chunk is 5 MB. 2 KiB for each of its columns would be 512 MB, which no worker has."""
    shape = (20, 2_000_000)
    x = sd.normal(Stream(5), shape, dtype=np.float32, chunks=(5, 250_000))
    (variances,) = compute_within_the_limit(tmp_path, sd.var(x, axis=0))
    assert_same_bits(variances, samebits.var(Stream(5).normal(shape, dtype=np.float32), axis=0))
