"""`samebits trace` and `samebits.torch.trace()` on PyTorch."""

import sys
import threading
from pathlib import Path

import pytest
import samebits.torch
import torch

sys.path.append(str(Path(__file__).parents[1]))
from traces import Runs

TRAINING = """
import os, torch
from torch import nn

PLANTED = os.environ.get("PLANTED")

def nudged(x, where):
    values = x.numpy().copy()
    values.reshape(-1).view("i4")[5] += where == PLANTED
    return torch.from_numpy(values)

library = torch.library.Library("planted", "DEF")
library.define("copy(Tensor x, str where) -> Tensor")
library.impl("copy", lambda x, where: nudged(x.detach(), where), "CPU")

class Copy(torch.autograd.Function):
    forward = staticmethod(lambda _, x: torch.ops.planted.copy(x, "forward"))  # copy
    backward = staticmethod(lambda _, g: torch.ops.planted.copy(g.contiguous(), "backward"))

class Layer(nn.Linear):
    def forward(self, x):
        y = super().forward(x).tanh()  # dense
        return Copy.apply(y) if self.out_features == 9 else y

class Samples(torch.utils.data.Dataset):
    def __len__(self):
        return 16

    def __getitem__(self, i):
        x = torch.from_numpy(DATA[i])
        return (nudged(x, "loader") if i == 6 else x) * 2  # sample

torch.manual_seed(1)
DATA = torch.rand(16, 8).numpy()
layers = nn.Sequential(Layer(8, 7), Layer(7, 9), nn.Dropout(), Layer(9, 1))
model = nn.Sequential()
model.add_module("encoder", layers)
layers[1].weight.detach().numpy().reshape(-1).view("i4")[0] += PLANTED == "weight"
torch.manual_seed(2)
for batch in torch.utils.data.DataLoader(Samples(), 4, num_workers=2):
    if PLANTED == "draw":
        torch.manual_seed(3)
    model(batch).square().mean().backward()
    weights = [p.detach() for p in model.parameters()]
    torch._foreach_add_(weights, [p.grad for p in model.parameters()], alpha=-0.1)
print([p.detach().numpy().tobytes().hex() for p in model.parameters()])
"""


@pytest.fixture(scope="module")
def training(tmp_path_factory):
    runs = Runs(tmp_path_factory.mktemp("training"), TRAINING)
    runs.watched = runs.trace("a")
    return runs


def test_a_run_agrees_with_itself_and_keeps_its_bits(training):
    assert training.watched.stdout == training.python("script.py").stdout
    training.trace("b")
    assert training.diff(status=0)["runs"][0]["streams"] >= 3
    lines = (training.folder / "a").read_text().splitlines()
    assert max(len(line) for line in lines if line.startswith("op")) < 200


@pytest.mark.parametrize(
    ("planted", "kind", "name", "module", "remark"),
    [
        ("forward", "outputs", "planted::copy", "encoder.1", "copy"),
        ("backward", "outputs", "planted::copy", "encoder.1 (backward: CopyBackward)", "copy"),
        ("loader", "data", "mul.Tensor", None, "sample"),
        ("weight", "data", "addmm", "encoder.1", "dense"),
    ],
)
def test_one_ulp_is_located(training, planted, kind, name, module, remark):
    training.trace("b", PLANTED=planted)
    found = training.diff()["partings"][0]
    operation = found["operations"][0]
    assert (found["kind"], operation["name"], operation["module"]) == (kind, name, module)
    assert operation["lines"] == [training.line(remark)]
    assert found["process"] == (3 if planted == "loader" else 1)
    assert found["cured"] == ("no" if kind == "outputs" else "unknown")
    if planted == "weight":
        differing = [x["what"] for x in operation["inputs"] if not x["same"]]
        assert differing == ["mat2 (a parameter) f32[7,9]"]
        training.trace("c", "--save", found["id"])
        script = f"c.{found['id'].replace(':', '-')}/replay.py"
        assert "same bits" in training.python(script).stdout


class Blocks(Runs):
    def compare(self, work, status, *arguments):
        for name, argument in zip("ab", arguments, strict=True):
            with samebits.torch.trace(self.folder / name):
                work(argument)
        return self.diff(status=status)


@pytest.fixture
def blocks(tmp_path):
    return Blocks(tmp_path, "")


def test_another_seed_is_another_draw(blocks):
    found = blocks.compare(lambda seed: torch.manual_seed(seed) and torch.rand(3) + 1, 1, 1, 2)
    assert [parting["kind"] for parting in found["partings"]] == ["draw"]


def test_a_number_among_the_arguments_is_data(blocks):
    found = blocks.compare(lambda alpha: torch.ones(2).add(1, alpha=alpha), 1, 0.1, 0.1 + 2**-56)
    assert found["partings"][0]["kind"] == "data"


def test_memory_that_is_not_read_is_not_digested(blocks):
    def work(junk):
        def dirty():
            x = torch.empty(4, 6)
            x.numpy()[...] = junk
            return x

        x = torch.ones(4, 6)
        torch.add(x, 1, out=dirty())
        dirty().fill_(1), dirty().copy_(x), dirty().zero_(), torch.ones_like(dirty())
        dirty().uniform_(generator=torch.Generator().manual_seed(1))
        dirty()[:2] = 3
        dirty()[torch.tensor([1])] = 2
        torch.addmm(dirty(), x, torch.eye(6), beta=0)

    assert blocks.compare(work, 0, 1.0, -7.0)["ok"]


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_layouts_of_equal_values_have_one_digest_and_every_kind_of_tensor_has_one(blocks):
    x = torch.arange(24.0).reshape(2, 3, 2, 2)
    last = x.contiguous(memory_format=torch.channels_last)
    assert blocks.compare(torch.neg, 0, x, last)["ok"]
    for make in (
        lambda x: x.to_sparse(),
        lambda x: x[0, 0].to_sparse_csr(),
        lambda x: (x * 1j).conj(),
        lambda x: x.bfloat16(),
        lambda x: torch.nested.nested_tensor([x[0], x[1, :2]]),
        lambda x: torch.quantize_per_tensor(x, 0.5, 0, torch.quint8),
    ):
        assert blocks.compare(torch.clone, 0, make(x), make(x))["ok"]
        assert blocks.compare(torch.clone, 1, make(x), make(x + 1))["partings"][0]["kind"] == "data"


def test_threads_have_streams_and_an_error_does_not_end_the_record(blocks):
    def work(x):
        with pytest.raises(RuntimeError):
            torch.ones(2) @ torch.ones(3)
        thread = threading.Thread(target=x.exp)
        thread.start()
        thread.join()
        torch.ones(1).cos()

    found = blocks.compare(work, 1, torch.ones(2), torch.zeros(2))
    assert (found["partings"][0]["thread"], blocks.operations("a")[-1][0]) == (2, "cos")


def shared_out(shares):
    for share in shares:
        thread = threading.Thread(target=lambda xs: [x.exp() for x in xs], args=[share])
        thread.start()
        thread.join()


def test_a_pool_may_share_out_the_same_work_in_any_way(blocks):
    a, b, c, d = torch.arange(8.0).view(4, 2)
    for other in [[c], [b, a]], [[c, a, b]]:
        assert blocks.compare(shared_out, 0, [[a, b], [c]], other)["ok"]
    for other in [[c], [b, d]], [[c], [b, a, a]], [[c], [b]]:
        assert not blocks.compare(shared_out, 1, [[a, b], [c]], other)["ok"]
    assert not blocks.compare(shared_out, 1, [[a, b]], [[b, a]])["ok"]


def test_a_cause_is_found_past_other_paths(blocks):
    x = torch.tensor([1e30, 1, -1e30] * 99)

    def work(backend):
        for _ in range(0 if backend is torch.no_grad else 300):
            x.neg()
        with backend():
            x.sum()
        x.abs()

    for sides, ids in ((0, 1), ["torch:1", "torch:301"]), ((1, 0), ["torch:301", "torch:1"]):
        backends = [(torch.no_grad, samebits.torch.enable)[side] for side in sides]
        first, second = blocks.compare(work, 1, *backends)["partings"]
        assert (first["kind"], first["operations"][0]["name"]) == ("outputs", "sum")
        assert [first["id"], first["other_id"]] == ids
        assert second["kind"] == "path"


def test_stock_and_the_backend_are_compared_with_the_cure(blocks):
    x, square = torch.tensor([1e30, 1, -1e30] * 99), torch.ones(2, 2)

    def work(backend):
        with backend():
            x.sum()

    found = blocks.compare(work, 1, torch.no_grad, samebits.torch.enable)
    assert (found["partings"][0]["kind"], found["partings"][0]["cured"]) == ("outputs", "yes")
    assert found["settings"] == {"samebits.torch": ["off", "on"]}
    with samebits.torch.trace(blocks.folder / "a"):
        torch.linalg.eig(square), torch.addmm(square, square, square)
    lines = [line.split("\t") for line in (blocks.folder / "a").read_text().splitlines()]
    assert [line[3] for line in lines if line[0] == "op"] == ["u", "c"]


def test_misuse_is_named(tmp_path):
    with pytest.raises(FileNotFoundError), samebits.torch.trace(tmp_path / "absent/a"):
        pass
    with samebits.torch.trace(tmp_path / "a"):
        with pytest.raises(RuntimeError, match="nest"), samebits.torch.trace(tmp_path / "b"):
            pass
        torch.ones(1)
    assert not (tmp_path / "b").exists()
    assert (tmp_path / "a").read_text().count("\nop\t") == 1


RANKS = """
import os, torch, torch.distributed as dist

def work(rank):
    dist.init_process_group("gloo", "file://" + os.environ["MEET"], rank=rank, world_size=2)
    torch.manual_seed(0)
    model = torch.nn.parallel.DistributedDataParallel(torch.nn.Linear(3, 2))
    x = torch.full((2, 3), rank + 1.0)
    x.numpy().view("i4")[0, 0] += rank == 1 and "PLANTED" in os.environ
    model(x).sum().backward()  # step
    dist.destroy_process_group()

if __name__ == "__main__":
    torch.multiprocessing.spawn(work, nprocs=2)
"""


@pytest.mark.long
def test_spawned_ranks_have_their_own_streams(tmp_path):
    runs = Runs(tmp_path, RANKS)
    for name, more in ("a", {}), ("b", {}), ("c", {"PLANTED": "1"}):
        runs.trace(name, MEET=str(tmp_path / f"meet-{name}"), GLOO_SOCKET_IFNAME="lo", **more)
    assert runs.diff(status=0)["ok"]
    assert runs.diff("a", "c")["partings"][0]["operations"][0]["lines"] == [runs.line("step")]
