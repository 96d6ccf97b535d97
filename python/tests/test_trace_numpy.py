"""`samebits trace` on NumPy."""

import pytest
from traces import Runs

EVERYDAY = """
import hashlib, math, os, threading
import numpy as np, scipy.special

junk = float(os.environ.get("JUNK", 0))
x = np.random.default_rng(1).random((40, 30))
if os.environ.get("NUDGE"):
    x[3, 4] = math.nextafter(x[3, 4], 2)
y = np.exp(x.T)  # first use
out, masked = np.full((2, 30, 40), junk)
np.multiply(y, 2, out)
np.sqrt(np.where(y > 2, y, junk), out=masked, where=y > 2)
np.add.reduce(y, 0, None, np.full(40, junk))
long = np.full(6, junk).view(np.longdouble)
long[...] = x[0, :3]
np.add.at(y, ([0, 0], [1, 1]), 0.5)
results = [y, out, masked[y > 2], np.float64(np.sin(long)), x + 1, x.sum(0), np.sum(x), x.mean()]
results += [x.cumsum(1), x @ y, np.linalg.solve(x[:30], y), np.add.outer(x[0], x[1])]
results += [np.dot(x, y), math.tanh(x[0, 0])]  # by libraries
results += [scipy.special.expit(x), np.add.reduceat(x, [0, 5]), *np.modf(x), np.fft.rfft(x)]
thread = threading.Thread(target=np.cbrt, args=[x])
thread.start(), thread.join()
np.array(["a"], object) + "b"
try:
    x + y
except ValueError as error:
    print(error)
np.log(-x)
print(hashlib.sha256(b"".join(np.asarray(r).tobytes() for r in results)).hexdigest())
"""


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    runs = Runs(tmp_path_factory.mktemp("everyday"), EVERYDAY)
    runs.watched = runs.trace("a")
    return runs


def test_watching_changes_no_result_error_or_warning(runs):
    plain = runs.python("script.py")
    assert "invalid value" in plain.stderr
    assert (runs.watched.stdout, runs.watched.stderr) == (plain.stdout, plain.stderr)


def test_ufuncs_their_methods_blas_and_libm_are_recorded(runs):
    operations = runs.operations("a")
    assert ("exp", "a f64[30,40];other arguments", "f64[30,40]") in operations
    assert ("add.reduce", "array f64[40,30];other arguments", "f64[]") in operations
    wanted = "add add.at add.outer add.reduceat add.accumulate matmul solve expit modf cbrt tanh"
    assert set(wanted.split()) <= {name for name, *_ in operations}
    assert [name for name, *_ in operations].count("dgemm") == 1, "matmul's own is within it"
    assert (runs.folder / "a").read_text().count(runs.line("by libraries")) == 2


def test_memory_that_is_not_read_is_not_digested(runs):
    runs.trace("b", JUNK="-1e300")
    assert runs.diff(status=0)["ok"]


def test_one_ulp_in_the_data_is_located_saved_and_replayed(runs):
    runs.trace("b", NUDGE="1")
    found = runs.diff()["partings"][0]
    assert (found["kind"], found["operations"][0]["lines"]) == ("data", [runs.line("first use")])
    runs.trace("c", "--save", found["id"])
    assert "same bits" in runs.python(f"c.{found['id'].replace(':', '-')}/replay.py").stdout


def test_a_sum_is_found_to_differ_between_stock_and_samebits(tmp_path):
    runs = Runs(tmp_path, "import numpy as np\n(np.array([1e30, 1, -1e30]) * 2).sum()  # sum\n")
    runs.trace("a")
    runs.trace("b", "--samebits")
    found = runs.diff()
    [parting] = found["partings"]
    assert (parting["kind"], parting["cured"]) == ("outputs", "yes")
    assert parting["operations"][0]["lines"] == [runs.line("sum")]
    assert found["settings"]["samebits.numpy"] == ["off", "on"]


def test_a_progress_bar_does_not_part_two_runs(tmp_path):
    steps = "for i in tqdm.trange(40, mininterval=float(os.environ['PACE'])): np.exp(0.9**i)"
    runs = Runs(tmp_path, f"import os, numpy as np, tqdm\n{steps}\n")
    runs.trace("a", PACE="0")
    runs.trace("b", PACE="100")
    assert runs.diff(status=0)["ok"]
    assert "pow" in {name for name, *_ in runs.operations("a")}


def test_on_samebits_an_older_cpu_gives_the_same_trace(runs):
    old = {"NPY_DISABLE_CPU_FEATURES": "X86_V3 X86_V4 AVX2 FMA3", "SAMEBITS_TARGET": "scalar"}
    runs.trace("new", "--samebits")
    runs.trace("old", "--samebits", OPENBLAS_CORETYPE="Nehalem", **old)
    assert runs.diff("new", "old", status=0)["ok"]
    assert "mean" in {name for name, *_ in runs.operations("new")}
