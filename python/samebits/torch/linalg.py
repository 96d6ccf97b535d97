"""Factorisations and solvers, by Netlib's LAPACK on our BLAS. PyTorch composes their gradients, and
inverses and determinants, from these."""

import math
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ._forms import fill
from ._lapack import INFO, WORK, columns, empty_columns, for_each
from ._registry import COMPLEX, EXACT, WIDE, Invalid, adjust, override, require
from ._tensors import view

_TYPES = WIDE | COMPLEX


def _square(a: Tensor) -> int:
    require(a.dim() >= 2 and a.size(-1) == a.size(-2))
    return a.size(-1)


def _check(statuses: Tensor, name: str) -> None:
    torch.ops.aten._linalg_check_errors(statuses, name, is_matrix=statuses.dim() == 0)


def _real(like: Tensor, *shape: int) -> Tensor:
    return like.new_zeros((*like.shape[:-2], *shape), dtype=like.dtype.to_real())


def _scratch(like: Tensor, count: int) -> list[Any]:
    """The real workspace that only the complex routines take."""
    return [np.empty(max(count, 1), view(_real(like)).dtype)] if like.is_complex() else []


@override("linalg_cholesky_ex", dtypes=_TYPES)
def cholesky(
    a: Tensor, *, upper: bool = False, check_errors: bool = False
) -> tuple[Tensor, Tensor]:
    n, factor = _square(a), columns(a.triu() if upper else a.tril())
    statuses = for_each("potrf", factor, "U" if upper else "L", n, factor, n, INFO)
    if check_errors:
        _check(statuses, "linalg.cholesky_ex")
    return factor, statuses


@override("cholesky", dtypes=_TYPES)
def old_cholesky(self: Tensor, upper: bool = False) -> Tensor:
    return cholesky(self, upper=upper, check_errors=True)[0]


@override("_cholesky_solve_helper", dtypes=_TYPES)
def cholesky_solve(b: Tensor, factor: Tensor, upper: bool) -> Tensor:
    require(b.dtype is factor.dtype and b.shape[:-1] == factor.shape[:-1])
    n, x = _square(factor), columns(b)
    for_each("potrs", x, "U" if upper else "L", n, x.size(-1), columns(factor), n, x, n, INFO)
    return x


@override("cholesky_inverse", dtypes=_TYPES)
def cholesky_inverse(factor: Tensor, upper: bool = False) -> Tensor:
    n, inverse = _square(factor), columns(factor.mH if upper else factor)
    _check(for_each("potri", inverse, "L", n, inverse, n, INFO), "cholesky_inverse")
    below = torch.ones(n, n, dtype=torch.bool, device="cpu").tril_()
    return columns(torch.where(below, inverse, inverse.mH))


@override("linalg_qr", dtypes=_TYPES)
def qr(a: Tensor, mode: str = "reduced") -> tuple[Tensor, Tensor]:
    require(a.dim() >= 2 and mode in ("reduced", "complete", "r"))
    (m, n), packed = a.shape[-2:], columns(a)
    k = min(m, n)
    width, tau = m if mode == "complete" else k, a.new_zeros((*a.shape[:-2], k))
    for_each("geqrf", packed, m, n, packed, m, tau, WORK, INFO)
    r = columns(packed[..., :width, :].triu())
    if mode == "r":
        return a.new_empty(0), r
    q = empty_columns(a, m, width)
    q[..., :k] = packed[..., :k]
    for_each("ungqr" if a.is_complex() else "orgqr", q, m, width, k, q, m, tau, WORK, INFO)
    return q, r


def _finite(a: Tensor) -> tuple[Tensor, Tensor]:
    """A copy by columns in which a matrix that is not finite is 0, and which ones were not.
    LAPACK's iterations may not end on those."""
    bad = ~a.isfinite().flatten(-2).all(-1)
    return columns(a).masked_fill_(bad[..., None, None], 0), bad


def _spoiled(bad: Tensor, *results: Tensor) -> tuple[Tensor, ...]:
    for y in results:
        if y.numel():
            y.masked_fill_(bad.view((*bad.shape, *[1] * (y.dim() - bad.dim()))), math.nan)
    return results


@override("_linalg_eigh", dtypes=_TYPES)
def eigh(a: Tensor, half: str = "L", compute_v: bool = True) -> tuple[Tensor, ...]:
    require(half.upper() in ("L", "U"))
    n, values = _square(a), _real(a, a.size(-1))
    vectors, bad = _finite(a.tril() if half.upper() == "L" else a.triu())
    reals, whole = 1 + 5 * n + 2 * n * n * compute_v, np.empty(3 + 5 * n, np.int32)
    more = [*_scratch(a, reals), reals] if a.is_complex() else []
    options = "V" if compute_v else "N", half.upper()
    routine = "heevd" if a.is_complex() else "syevd"
    statuses = for_each(
        routine, vectors, *options, n, vectors, n, values, WORK, *more, whole, len(whole), INFO
    )
    _check(statuses, "linalg.eigh")
    return _spoiled(bad, values, vectors if compute_v else a.new_empty(0))


@override("_linalg_svd", dtypes=_TYPES)
def svd(
    a: Tensor, full_matrices: bool = False, compute_uv: bool = True, *, driver: str | None = None
) -> tuple[Tensor, ...]:
    require(a.dim() >= 2 and driver is None and not a.isnan().any())
    (m, n), (work, bad) = a.shape[-2:], _finite(a)
    k, job = min(m, n), "N" if not compute_uv else "A" if full_matrices else "S"
    left, right = {"A": (m, n), "S": (k, k), "N": (0, 0)}[job]
    u, values, vh = empty_columns(a, m, left), _real(a, k), empty_columns(a, right, n)
    for basis in u, vh:  # which is what an empty matrix has
        basis.diagonal(0, -2, -1).fill_(1)
    scratch = *_scratch(a, k * max(5 * k + 7, 2 * (m + n) + 1)), np.empty(8 * k, np.int32)
    statuses = for_each(
        "gesdd", work, job, m, n, work, m, values, u, m, vh, max(right, 1), WORK, *scratch, INFO
    )
    _check(statuses, "linalg.svd")
    return _spoiled(
        bad, *((u, values, vh) if compute_uv else (a.new_empty(0), values, a.new_empty(0)))
    )


@override("linalg_lstsq.out", dtypes=_TYPES)
def least_squares(
    a: Tensor, b: Tensor, rcond: float | None = None, *, driver: str | None = None, **outs: Tensor
) -> tuple[Tensor, ...]:
    """By the SVD. The driver only says which results are wanted, and whether the rank is full."""
    driver = (driver or "gelsy").lower()
    require(
        driver in ("gels", "gelsy", "gelsd", "gelss")
        and a.dtype is b.dtype is outs["solution"].dtype
    )
    is_vector = b.dim() == 1 or b.shape == a.shape[:-1]
    b = b[..., None] if is_vector else b
    require(a.dim() == b.dim() >= 2 and a.size(-2) == b.size(-2))
    (m, n), batch = a.shape[-2:], torch.broadcast_shapes(a.shape[:-2], b.shape[:-2])
    u, values, vh = svd(a.expand(*batch, m, n))
    cut = torch.finfo(values.dtype).eps * max(m, n) if rcond is None else rcond
    kept = values > values[..., :1] * (
        0 if driver == "gels" else cut if cut >= 0 else torch.finfo(values.dtype).eps
    )
    require(driver != "gels" or kept.all(), "a matrix that lacks full rank")
    x = columns(vh.mH @ torch.where(kept[..., None], u.mH @ b / values[..., None], 0))
    has_residuals = m > n and driver != "gelsy" and kept.all()
    found = {
        "solution": x[..., 0] if is_vector else x,
        "residuals": (a @ x - b).abs().square().sum(-2) if has_residuals else None,
        "rank": None if driver == "gels" else kept.sum(-1),
        "singular_values": values if driver in ("gelsd", "gelss") else None,
    }
    for name, result in found.items():
        fill(outs[name], outs[name].new_empty(0) if result is None else result)
    return tuple(outs[name] for name in found)


@override("linalg_lu_factor_ex", dtypes=_TYPES)
def lu_factor(a: Tensor, *, pivot: bool = True, check_errors: bool = False) -> tuple[Tensor, ...]:
    require(a.dim() >= 2 and pivot)
    (m, n), lu = a.shape[-2:], columns(a)
    pivots = a.new_zeros((*a.shape[:-2], min(m, n)), dtype=torch.int32)
    statuses = for_each("getrf", lu, m, n, lu, m, pivots, INFO)
    if check_errors:
        _check(statuses, "torch.linalg.lu_factor_ex")
    return lu, pivots, statuses


def _system(a: Tensor, b: Tensor) -> tuple[int, Tensor, Tensor]:
    """The order of a x = b, and copies of the two by columns, with one batch."""
    require(b.dim() >= 2 and _square(a) == b.size(-2) and a.dtype is b.dtype)
    batch = torch.broadcast_tensors(a[..., :0, :0], b[..., :0, :0])[0].shape[:-2]
    return a.size(-1), columns(a.expand(*batch, -1, -1)), columns(b.expand(*batch, -1, -1))


@override("linalg_lu_solve", dtypes=_TYPES)
def lu_solve(
    lu: Tensor, pivots: Tensor, b: Tensor, *, left: bool = True, adjoint: bool = False
) -> Tensor:
    if not left:
        return lu_solve(lu, pivots, b.mH, adjoint=not adjoint).conj_physical_().transpose_(-2, -1)
    require(pivots.dtype is torch.int32 and pivots.shape == lu.shape[:-1])
    require((pivots > 0).all())
    if (pivots > lu.size(-1)).any():
        raise Invalid(f"lu_solve: a pivot is above the {lu.size(-1)} rows")
    n, lu, x = _system(lu, b)
    pivots = pivots.expand(lu.shape[:-1]).contiguous()
    for_each("getrs", x, "C" if adjoint else "N", n, x.size(-1), lu, n, pivots, x, n, INFO)
    return x


@override("linalg_solve_triangular", dtypes=_TYPES)
def solve_triangular(
    a: Tensor, b: Tensor, *, upper: bool, left: bool = True, unitriangular: bool = False
) -> Tensor:
    if not left:
        return columns(
            solve_triangular(a.mT, b.mT, upper=not upper, unitriangular=unitriangular).mT
        )
    n, a, x = _system(a, b)
    options = "L", "U" if upper else "L", "N", "U" if unitriangular else "N"
    for_each("trsm", x, *options, n, x.size(-1), np.ones(1, view(x).dtype), a, n, x, n)
    return x


@override("triangular_solve", dtypes=_TYPES)
def old_solve_triangular(
    b: Tensor, a: Tensor, upper: bool = True, transpose: bool = False, unitriangular: bool = False
) -> tuple[Tensor, Tensor]:
    _, a, b = _system(a, b)
    matrix = a.mT if transpose else a
    return solve_triangular(matrix, b, upper=upper != transpose, unitriangular=unitriangular), a


@override(
    "_linalg_solve_ex",
    "linalg_inv_ex",
    "_linalg_det",
    "_linalg_slogdet",
    "linalg_lu",
    dtypes=_TYPES,
)
def composed_from_others(*args: Any, **kwargs: Any) -> Any:
    """These kernels leave their arithmetic to the dispatcher."""
    return EXACT


@adjust("_linalg_solve_ex", "_linalg_solve_ex.result", "_linalg_det", "_linalg_det.result")
@adjust("_linalg_slogdet", "_linalg_slogdet.sign")
def by_columns(stock: Any, a: Tensor, *args: Any, **kwargs: Any) -> Any:
    """They and their gradients factor the transpose of a matrix that lies by rows."""
    return stock(a.mT.contiguous().mT if a.dim() >= 2 else a, *args, **kwargs)
