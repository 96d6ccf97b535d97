"""Matrix products by the gemm recipe. `linear`, `matmul` and `einsum` are composed from these."""

from torch import Tensor

from ._kernels import gemm
from ._registry import override, require


def _require_product(a: Tensor, b: Tensor, rank: int) -> None:
    require(a.dim() == rank and b.dim() == rank and a.dtype is b.dtype)


@override("mm")
def mm(self: Tensor, mat2: Tensor) -> Tensor:
    _require_product(self, mat2, 2)
    return gemm(self, mat2)


@override("bmm")
def bmm(self: Tensor, mat2: Tensor) -> Tensor:
    _require_product(self, mat2, 3)
    return gemm(self, mat2)


@override("addmm")
def addmm(self: Tensor, mat1: Tensor, mat2: Tensor, *, beta: float = 1, alpha: float = 1) -> Tensor:
    _require_product(mat1, mat2, 2)
    require(self.dtype is mat1.dtype)
    return gemm(mat1, mat2, self, alpha, beta)


@override("baddbmm")
def baddbmm(
    self: Tensor, batch1: Tensor, batch2: Tensor, *, beta: float = 1, alpha: float = 1
) -> Tensor:
    _require_product(batch1, batch2, 3)
    require(self.dtype is batch1.dtype)
    return gemm(batch1, batch2, self, alpha, beta)


@override("addbmm")
def addbmm(
    self: Tensor, batch1: Tensor, batch2: Tensor, *, beta: float = 1, alpha: float = 1
) -> Tensor:
    """One chain runs through the whole batch."""
    _require_product(batch1, batch2, 3)
    require(len(batch1) == len(batch2))
    rows, columns = batch1.transpose(0, 1).flatten(1), batch2.flatten(0, 1)
    return addmm(self, rows, columns, beta=beta, alpha=alpha)


@override("addmv")
def addmv(self: Tensor, mat: Tensor, vec: Tensor, *, beta: float = 1, alpha: float = 1) -> Tensor:
    require(vec.dim() == 1 and self.dim() <= 1)
    return addmm(self.reshape(-1, 1), mat, vec[:, None], beta=beta, alpha=alpha).squeeze_(1)


@override("dot", "vdot")
def dot(self: Tensor, other: Tensor) -> Tensor:
    """By the gemm recipe, so that `matmul` gives a vector the bits that it has as a row."""
    _require_product(self, other, 1)
    return gemm(self[None], other[:, None]).squeeze_()
