"""More of the calls that digests.txt pins: resizing, distances, linear algebra, complex numbers."""

import torch
from pinned_calls import CUBE, IMAGES, IMAGES_LAST, POSITIVE, ROW, VOLUMES, X, pin
from pinned_inputs import Call, Maker, complex_, index, real
from torch import Tensor

WIDE = (torch.float32, torch.float64)

for _rank, _inputs in enumerate(([CUBE], [IMAGES, IMAGES_LAST], [VOLUMES]), 1):
    _sizes = [[4, 23, 7][-_rank:], [7, 5, 41][-_rank:]]
    for _name in f"upsample_nearest{_rank}d", f"_upsample_nearest_exact{_rank}d":
        pin(
            _name,
            *(Call(x, size) for x in _inputs for size in _sizes),
            backward=f"{_name}_backward",
        )
    _two = "upsample_bilinear2d upsample_bicubic2d _upsample_bilinear2d_aa _upsample_bicubic2d_aa"
    for _name in ["upsample_linear1d", f"{_two} _upsample_lanczos2d_aa", "upsample_trilinear3d"][
        _rank - 1
    ].split():
        _calls = [Call(x, size, size is _sizes[0]) for x in _inputs for size in _sizes]
        pin(_name, *_calls, backward=f"{_name}_backward")

for _rank, _x, _grid in (2, IMAGES, (3, 5, 7)), (3, VOLUMES, (2, 3, 5, 7)):
    _places = real(*_grid, _rank, within=(-1.4, 1.4))
    pin(
        f"grid_sampler_{_rank}d",
        *(
            Call(_x, _places, mode, padding, mode == padding)
            for mode in range(5 - _rank)
            for padding in range(3)
        ),
        backward=f"grid_sampler_{_rank}d_backward",
    )

ORDERS = 2.0, 1.0, 3.0, float("inf")
pin(
    "_cdist_forward",
    *(Call(real(2, 7, 19), real(2, 31, 19), p, 2) for p in ORDERS),
    backward="_cdist_backward",
)
pin("_pdist_forward", *(Call(X, p) for p in ORDERS), backward="_pdist_backward")
pin("histc", Call(real(7, 67, grad=False), 13), Call(real(7, 67, grad=False), 7, -1.1, 0.7))
pin("bincount", Call(index(67, below=7), real(67, grad=False)))
_CTC, _LENGTHS = (real(19, 3, 7, within=(-4, -1)), index(3, 5, below=6)), ([19, 11, 17], [5, 0, 3])
pin("_ctc_loss", Call(*_CTC, *_LENGTHS, 6), backward="_ctc_loss_backward")
pin(
    "_ctc_loss.Tensor",
    Call(*_CTC, *map(torch.tensor, _LENGTHS), 6),
    backward="_ctc_loss_backward.Tensor",
)


def dominant(make: Maker) -> Maker:
    """With a large real diagonal, so that each triangle stands for a positive definite matrix."""

    def made(seed: str, tested: torch.dtype, wanted: bool) -> Tensor:
        a = make(seed, tested, False)
        a.diagonal(0, -2, -1).copy_(torch.arange(a.size(-1)) + 40)
        return a

    return made


def pin_both(names: str, calls) -> None:
    """LAPACK's results alone: PyTorch composes their gradients, in ways that change."""
    for suffix, number in ("", real), (":complex", complex_):
        made = calls(lambda *shape, number=number: number(*shape, grad=False))
        for call in made:
            call.only = WIDE
        pin(" ".join(name + suffix for name in names.split()), *made)


pin_both(
    "linalg_qr _linalg_svd linalg_lu_factor_ex linalg_lu",
    lambda m: [Call(m(2, 19, 7)), Call(m(41, 67))],
)
pin_both(
    "linalg_cholesky_ex cholesky cholesky_inverse _linalg_eigh linalg_inv_ex _linalg_det"
    " _linalg_slogdet",
    lambda m: [Call(dominant(m(2, 13, 13)))],
)
pin_both("_linalg_solve_ex", lambda m: [Call(m(2, 67, 67), m(2, 67, 3))])
pin_both("linalg_solve_triangular", lambda m: [Call(dominant(m(13, 13)), m(2, 13, 7), upper=True)])
pin_both(
    "triangular_solve _cholesky_solve_helper", lambda m: [Call(m(13, 7), dominant(m(13, 13)), True)]
)
_OUTS = {
    "residuals": real(0, grad=False),
    "singular_values": real(0, grad=False),
    "rank": index(0, below=1),
}
pin_both(
    "linalg_lstsq.out",
    lambda m: [Call(m(19, 7), m(19, 3), driver="gelsd", solution=m(7, 3), **_OUTS)],
)
_PIVOTS = torch.arange(13, 0, -1, dtype=torch.int32).clamp(min=7)
pin_both("linalg_lu_solve", lambda m: [Call(dominant(m(13, 13)), _PIVOTS, m(13, 7))])


def pin_complex(names: str, *args: object, **kwargs: object) -> None:
    pin(" ".join(f"{name}:complex" for name in names.split()), Call(*args, only=WIDE, **kwargs))


Z, Z_ROW, CONSTANT = complex_(7, 67), complex_(67), complex_(7, 67, grad=False)
pin_complex("abs neg angle sgn reciprocal exp log sqrt rsqrt sigmoid sin cos sinh cosh tanh", Z)
pin_complex("exp2 expm1 log2 log10 log1p tan asin acos atan asinh acosh atanh trace prod", CONSTANT)
pin_complex("var.correction std.correction uniform_ normal_", CONSTANT)
pin_complex("mul.Tensor div.Tensor", Z, Z_ROW)
pin_complex("pow.Tensor_Tensor sigmoid_backward tanh_backward", CONSTANT, CONSTANT)
pin_complex("pow.Tensor_Scalar", CONSTANT, 1.7)
pin_complex("pow.Scalar", 1.7, CONSTANT)
pin_complex("add.Tensor sub.Tensor rsub.Tensor", Z, ROW, alpha=0.3j)
pin_complex("addcmul addcdiv", CONSTANT, CONSTANT, CONSTANT, value=0.3)
pin_complex("sum.dim_IntList mean.dim", Z, [1])
pin_complex("cumsum prod.dim_int", CONSTANT, 0)
pin_complex("linalg_vector_norm norm.ScalarOpt_dim", CONSTANT, 2, [1], False)
pin_complex("norm.ScalarOpt_dim_dtype", CONSTANT, 1, [1], False, dtype=torch.complex128)
pin_complex("mm", Z, complex_(67, 19))
pin_complex("bmm", complex_(2, 7, 67), complex_(2, 67, 19))
pin_complex("addmm", complex_(19), Z, complex_(67, 19), beta=0.7j, alpha=0.3)
pin_complex("baddbmm", complex_(19), complex_(2, 7, 67), complex_(2, 67, 19))
pin_complex("addmv", complex_(7), Z, Z_ROW)
pin_complex("dot vdot", Z_ROW, Z_ROW)
pin_complex("index_add", Z, 0, index(19, below=7), complex_(19, 67), alpha=0.3)
pin_complex("_index_put_impl_", Z, [index(19, below=7)], complex_(19, 67), True)
pin_complex("put_", Z, index(67, below=7), Z_ROW, True)
pin("polar.out", Call(POSITIVE, X, out=CONSTANT, only=WIDE))
pin_complex("scatter_add", Z, 0, index(19, 67, below=7), complex_(19, 67))
pin("_fft_r2c", *(Call(real(3, 7, n), [1, 2], 1, n == 67, only=WIDE) for n in (67, 400)))
pin("_fft_c2c", *(Call(complex_(3, n), [1], 2, n == 67, only=WIDE) for n in (67, 1009)))
pin("_fft_c2r", *(Call(complex_(3, 7, n // 2 + 1), [1, 2], 2, n, only=WIDE) for n in (67, 400)))
