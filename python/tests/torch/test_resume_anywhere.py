"""The example, under torchrun, with ranks on different targets and threads."""

import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import samebits

pytestmark = pytest.mark.long
EXAMPLE = Path(__file__).parents[3] / "examples" / "resume_anywhere.py"

# Rank 1 takes the scalar target, and each rank leaves its process id.
WORKER = f"""
echo $$ >rank$RANK
if [ $RANK = 1 ]; then export SAMEBITS_TARGET={samebits.targets()[0]}; fi
OMP_NUM_THREADS=$((1 + RANK % 3)) exec "$@"
"""


def start(folder: Path, ranks: int, *options: str) -> subprocess.Popen[str]:
    torchrun = ["-m", "torch.distributed.run", "--standalone", "--local-addr=127.0.0.1"]
    (folder / "worker.sh").write_text(WORKER)
    worker = ["sh", "worker.sh", sys.executable, EXAMPLE, "--checkpoint=run.pt", *options]
    return subprocess.Popen(
        [sys.executable, *torchrun, f"--nproc-per-node={ranks}", "--no-python", *worker],
        cwd=folder,
        env=os.environ | {"GLOO_SOCKET_IFNAME": "lo"},
        stdout=subprocess.PIPE,
        text=True,
    )


def lines(run: subprocess.Popen[str]) -> list[str]:
    output = run.communicate()[0]
    assert run.returncode == 0, output
    return output.splitlines()


@pytest.fixture(scope="module")
def unbroken() -> list[str]:
    output = subprocess.check_output([sys.executable, EXAMPLE], text=True)
    assert re.fullmatch(r"(step \d: loss 0\.\d+\n){6}weights after 6 steps: \w{16}\n", output)
    return output.splitlines()


def test_it_stops_on_four_ranks_and_resumes_on_three(tmp_path: Path, unbroken: list[str]) -> None:
    *first, early = lines(start(tmp_path, 4, "--stop-after=3"))
    assert first + lines(start(tmp_path, 3)) == unbroken
    assert early.split()[-1] != unbroken[-1].split()[-1]


def test_it_loses_a_worker_and_resumes_on_three(tmp_path: Path, unbroken: list[str]) -> None:
    with start(tmp_path, 4) as run:
        assert [run.stdout.readline().rstrip() for _ in range(2)] == unbroken[:2]
        os.kill(int((tmp_path / "rank2").read_text()), signal.SIGKILL)
        run.communicate()
    rest = lines(start(tmp_path, 3))
    assert run.returncode != 0 and 1 < len(rest) <= 5 and rest == unbroken[-len(rest) :]
