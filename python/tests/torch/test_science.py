"""Resizing, linear algebra, complex numbers, special functions and draws, against other models."""

import math

import numpy as np
import pytest
import samebits.torch
import scipy.special
import scipy.stats
import torch
from invariance import assert_same_bits
from test_operators import values
from torch.nn import functional

pytestmark = pytest.mark.usefixtures("enabled")


def double(*shape, seed=0):
    return torch.randn(shape, dtype=torch.float64, generator=torch.Generator().manual_seed(seed))


def ctc(x):
    targets = torch.tensor([[1, 1, 2], [3, 0, 0]])
    return functional.ctc_loss(x.log_softmax(2), targets, [6, 4], [3, 1], reduction="none")


def resize(mode, **options):
    return lambda x: functional.interpolate(x, (3, 7), mode=mode, **options)


def sampling(mode, padding):
    return lambda x, grid: functional.grid_sample(x, grid, mode, padding, align_corners=False)


DIFFERENTIABLE = {
    **{name: (getattr(torch, name), [(7,)]) for name in ("lgamma", "digamma", "sinc", "tan")},
    "erfinv": (lambda x: x.tanh().erfinv(), [(7,)]),
    "trigamma": (lambda x: x.polygamma(1), [(7,)]),
    "cdist": (lambda a, b: torch.cdist(a, b) + torch.cdist(a, b, 3), [(2, 3, 4), (5, 4)]),
    "ctc": (ctc, [(6, 2, 4)]),
    **{mode: (resize(mode), [(1, 2, 5, 4)]) for mode in ("bilinear", "bicubic", "nearest-exact")},
    "antialias": (resize("bicubic", antialias=True), [(1, 2, 9, 4)]),
    **{
        f"grid {mode} {padding}": (sampling(mode, padding), [(2, 2, 4, 5), (2, 2, 3, 2)])
        for mode in ("bilinear", "bicubic")
        for padding in ("zeros", "border", "reflection")
    },
    "complex": (
        lambda a, b: (torch.polar(a.abs(), b).exp() / torch.complex(b, a)).abs(),
        [(5,), (5,)],
    ),
    "qr": (torch.linalg.qr, [(2, 4, 3)]),
    "cholesky": (lambda a: torch.linalg.cholesky(a @ a.mT), [(2, 3, 5)]),
    "solve": (torch.linalg.solve, [(2, 3, 3), (2, 3, 4)]),
    "inverse": (lambda a: a.inverse() * a.det(), [(3, 3)]),
    "eigh": (lambda a: [y.abs() for y in torch.linalg.eigh(a + a.mT)], [(2, 3, 3)]),
    "svd": (lambda a: [y.abs() for y in torch.linalg.svd(a, False)], [(2, 3, 4)]),
    "fft": (lambda x: torch.fft.irfft2(torch.fft.fft(torch.fft.rfft(x)), (3, 7)), [(3, 6)]),
    "stft": (
        lambda x: torch.stft(x, 6, 2, window=torch.hann_window(6).double(), return_complex=True),
        [(2, 11)],
    ),
}


@pytest.mark.parametrize("name", DIFFERENTIABLE)
def test_gradients_are_those_of_finite_differences(name):
    function, shapes = DIFFERENTIABLE[name]
    inputs = [double(*shape, seed=at).requires_grad_() for at, shape in enumerate(shapes)]
    assert torch.autograd.gradcheck(function, inputs)


def test_padding_changes_no_ctc_loss():
    x = values(6, 2, 4).log_softmax(2)
    alone = functional.ctc_loss(x[:4, 1:], torch.tensor([[3]]), [4], [1], reduction="none")
    assert_same_bits(
        alone,
        functional.ctc_loss(x, torch.tensor([1, 1, 2, 3]), [6, 4], [3, 1], reduction="none")[1:],
    )
    with pytest.raises(ValueError, match="not one of the 4 classes"):
        functional.ctc_loss(x[:, :1], torch.tensor([[10**9]]), [6], [1])


@pytest.mark.parametrize("mode", ["bilinear", "bicubic"])
@pytest.mark.parametrize("antialias", [False, True])
@pytest.mark.parametrize("size", [(17, 23), (40, 91)])
def test_bytes_are_resized_as_stock_does(mode, antialias, size):
    x = torch.randint(256, (2, 3, 40, 57), dtype=torch.uint8)
    ours = functional.interpolate(x, size, mode=mode, antialias=antialias)
    samebits.torch.disable()
    assert_same_bits(ours, functional.interpolate(x, size, mode=mode, antialias=antialias))


def test_resizing_is_a_sum_of_rounded_products_from_the_last_axis():
    x = values(2, 2).numpy()
    shares = np.float32([[1, 0], [0.75, 0.25], [0.25, 0.75], [0.75, 0.25]])
    taps = [(0, 1), (0, 1), (0, 1), (1, 1)]

    def along(x):
        return np.stack(
            [w[0] * x[:, i] + w[1] * x[:, j] for w, (i, j) in zip(shares, taps, strict=True)]
        )

    y = functional.interpolate(torch.tensor(x)[None, None], scale_factor=2, mode="bilinear")
    assert_same_bits(y[0, 0], torch.tensor(along(along(x))))


def test_a_complex_product_fuses_nothing():
    a, b, c, d = (values(999, seed=i) for i in range(4))
    z = torch.complex(a, b) * torch.complex(c, d)
    assert_same_bits(torch.view_as_real(z), torch.stack([a * c - b * d, a * d + b * c], 1))


def test_bins_are_summed_exactly():
    assert torch.bincount(torch.tensor([1, 1, 1]), torch.tensor([1e30, 1, -1e30])).tolist() == [
        0,
        1,
    ]
    assert torch.histc(torch.tensor([0.1, 0.3, 0.7, 0.8, math.nan]), 2, 0.1, 0.7).tolist() == [2, 1]


@pytest.mark.parametrize("order", [1, 2, 5, 20])
def test_polygamma_is_close_to_the_truth(order):
    x = np.array([1e-3, 0.3, 1, 7.7, 30, 1e6, -0.3, -4.6])
    expected = scipy.special.polygamma(order, x)
    np.testing.assert_allclose(torch.tensor(x).polygamma(order), expected, rtol=1e-13)


def test_lapack_runs_on_our_blas():
    """Its triangular solves give a column the same bits alone."""
    a, b = values(150, 150), values(150, 40, seed=1)
    x = torch.linalg.solve(a, b)
    assert_same_bits(torch.linalg.solve(a.mT.contiguous().mT, b[:, 7]), x[:, 7])
    weight = torch.nn.init.orthogonal_(torch.empty(40, 90))
    torch.testing.assert_close(weight @ weight.T, torch.eye(40))


@pytest.mark.parametrize("junk", [math.inf, math.nan])
def test_a_matrix_that_is_not_finite_spoils_only_itself(junk):
    a = values(2, 5, 5)
    a[0, 2, 1] = junk
    found = torch.linalg.eigvalsh(a)
    assert found[0].isnan().all()
    assert_same_bits(found[1], torch.linalg.eigvalsh(a[1]))
    with pytest.raises(torch.linalg.LinAlgError, match="not positive-definite"):
        torch.linalg.cholesky(a)


def full(value):
    return torch.full([40_000], float(value), dtype=torch.float64)


DRAWS = {
    **{
        f"gamma {a}": (lambda a=a: torch._standard_gamma(full(a)), scipy.stats.gamma(a))
        for a in (0.1, 1, 4.5, 1e5)
    },
    "beta": (
        lambda: torch.distributions.Beta(full(0.5), full(3)).sample(),
        scipy.stats.beta(0.5, 3),
    ),
    "dirichlet": (
        lambda: torch.distributions.Dirichlet(torch.tensor([2.0, 0.3, 1])).sample([40_000])[:, 0],
        scipy.stats.beta(2, 1.3),
    ),
    "cauchy": (lambda: full(0).cauchy_(1, 2), scipy.stats.cauchy(1, 2)),
    **{
        f"poisson {m}": (lambda m=m: torch.poisson(full(m)), scipy.stats.poisson(m))
        for m in (0.2, 9.9, 10, 100, 1e12)
    },
    **{
        f"binomial {n} {p}": (
            lambda n=n, p=p: torch.binomial(full(n), full(p)),
            scipy.stats.binom(n, p),
        )
        for n, p in ((5, 0.3), (1000, 0.999), (20, 0.5), (400, 0.7), (10**9, 0.4))
    },
}


@pytest.mark.parametrize("name", DRAWS)
def test_draws_have_their_distribution(name):
    draw, law = DRAWS[name]
    torch.manual_seed(0)
    x = draw().double().numpy()
    edges = np.unique(law.ppf(np.linspace(0.002, 0.998, 40)))
    edges = edges[law.cdf(edges) < 1]
    counts = np.bincount(np.searchsorted(edges, x), minlength=len(edges) + 1)
    shares = np.diff([0, *law.cdf(edges), 1])
    assert scipy.stats.chisquare(counts, shares * len(x)).pvalue > 1e-3


@pytest.mark.parametrize(
    "draw", [torch._standard_gamma, torch.poisson, lambda n: torch.binomial(n, n * 0 + 0.4)]
)
def test_a_draw_ignores_the_other_elements(draw):
    parameters = torch.arange(1.0, 200)
    found = []
    for others in parameters, torch.cat([parameters[:50] * 9, parameters[50:120]]):
        torch.manual_seed(0)
        found.append(draw(others)[50:120])
    assert_same_bits(*found)


@pytest.mark.parametrize("a", [0.02, 0.5, 1, 7, 3000])
def test_gradients_of_draws_are_those_of_their_quantiles(a):
    u, step = np.array([0.001, 0.1, 0.5, 0.9, 0.999]), a * 1e-5

    def quantiles(law):
        slope = (law(a + step).ppf(u) - law(a - step).ppf(u)) / (2 * step)
        return torch.tensor(law(a).ppf(u)), slope

    x, slope = quantiles(scipy.stats.gamma)
    np.testing.assert_allclose(torch._standard_gamma_grad(x * 0 + a, x), slope, rtol=1e-5)
    for b in 0.7, 40:
        x, slope = quantiles(lambda a, b=b: scipy.stats.beta(a, b))
        if a > b:  # near 1, differences are taken of what is left
            left = [scipy.stats.beta(b, a + change).isf(u) for change in (-step, step)]
            slope = (left[0] - left[1]) / (2 * step)
        found = torch._dirichlet_grad(x, x * 0 + a, x * 0 + a + b) * (1 - x)
        np.testing.assert_allclose(found, slope, rtol=1e-5)
