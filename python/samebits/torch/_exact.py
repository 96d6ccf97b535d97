"""The stock operators that need no replacement, and by exclusion those that do.

An operator is exact if it only moves, selects or compares values, or is one IEEE operation for each
element, or accumulates in an order that its indices alone fix. A name stands for all of its
overloads and for its in-place form. An override takes precedence over this list. Those that round
still pass through us, to run in the default floating-point mode.
"""

import re
from collections.abc import Iterator

from . import _compat
from ._registry import COMPOSED
from ._strict import short_name

_BY_REASON = {
    "Storage and layout": """
        _assert_async _efficientzerotensor _functional_assert_async _local_scalar_dense
        _make_dep_token _reshape_alias _stack as_strided cat channel_shuffle complex conj_physical
        empty empty_strided eye fill flip from_file im2col is_set_to lu_unpack narrow_copy
        native_channel_shuffle pixel_shuffle pixel_unshuffle reflection_pad1d reflection_pad2d
        reflection_pad3d repeat_interleave replication_pad1d replication_pad2d replication_pad3d
        resize roll set tril tril_indices triu triu_indices unfold view view_as_complex
        view_as_real zero
    """,
    "Selection": """
        _cummax_helper _cummin_helper _unique _unique2 adaptive_max_pool2d adaptive_max_pool3d
        argmax argmin bucketize clamp clamp_max clamp_min gather hardshrink
        hardtanh index index_copy index_fill index_select kthvalue masked_fill
        masked_scatter masked_select max max_pool2d_with_indices max_pool3d_with_indices median min
        mode nan_to_num nanmedian nonzero nonzero_static relu scatter searchsorted
        sort take threshold threshold_backward topk unique_consecutive
        unique_dim unique_dim_consecutive where
    """,
    "Comparison": """
        _fused_sdp_choice all any count_nonzero eq equal ge gt heaviside isin isnan isneginf
        isposinf le logical_and logical_not logical_or logical_xor lt ne sign signbit
    """,
    "No rounding": "ceil copysign floor frexp nextafter trunc",
    "One IEEE operation": """
        _amp_foreach_non_finite_check_and_unscale _amp_update_scale _prelu_kernel
        _prelu_kernel_backward frac leaky_relu leaky_relu_backward round
    """,
    "Arithmetic in index order": """
        adaptive_max_pool2d_backward adaptive_max_pool3d_backward col2im cumprod
        max_pool2d_with_indices_backward max_pool3d_with_indices_backward reflection_pad1d_backward
        reflection_pad2d_backward reflection_pad3d_backward replication_pad1d_backward
        replication_pad2d_backward replication_pad3d_backward scatter_reduce unfold_backward
    """,
    "Integers only": """
        __ilshift__ __irshift__ __lshift__ __rshift__ _convert_indices_from_coo_to_csr
        _convert_indices_from_csr_to_coo _validate_compressed_sparse_indices bitwise_and
        bitwise_left_shift bitwise_not bitwise_or bitwise_right_shift bitwise_xor gcd lcm
    """,
    "Sparse and nested layouts": """
        _coalesced _dimI _dimV _indices _nested_get_offsets _nested_tensor_size
        _nested_tensor_storage_offsets _nested_tensor_strides _nnz
        _sparse_coo_tensor_with_dims _sparse_coo_tensor_with_dims_and_tensors _to_copy _to_dense
        _to_sparse _to_sparse_csc _to_sparse_csr _values alias ccol_indices clone col_indices copy
        copy_sparse_to_sparse crow_indices dense_dim detach empty_like indices is_coalesced
        row_indices sparse_dim sparse_resize sparse_resize_and_clear unbind values zeros_like
    """,
}
EXACT_OPERATORS = {reason: names.split() for reason, names in _BY_REASON.items()}
_EXACT = {name.rstrip("_") for names in EXACT_OPERATORS.values() for name in names}
_ROUNDING = {*EXACT_OPERATORS["One IEEE operation"], *EXACT_OPERATORS["Arithmetic in index order"]}

# These have no kernel for the CPU key, yet compute by themselves and not through other operators.
_HIDDEN = re.compile(
    r"aten::(_grid_sampler_2d_cpu_fallback|_nnpack_spatial|mkldnn_convolution|kaiser_window"
    r"|fbgemm_linear|quantized_\w+_cell|_wrapped_quantized|_?choose_qparams)"
)

_KEYS = ("CPU", "SparseCPU", "SparseCsrCPU", "MkldnnCPU", "NestedTensorCPU")
_NAMESPACES = ("aten::", "mkl::", "mkldnn::", "onednn::", "quantized::", "_quantized::")


def doubtful_kernels() -> Iterator[tuple[str, str]]:
    """The operator and dispatch key of each stock CPU kernel that is not known to be exact."""
    for key in _KEYS:
        for name in _compat.operators_with_key(key):
            if name.startswith(_NAMESPACES) and short_name(name) not in _EXACT:
                yield name, key
    for name in filter(_HIDDEN.match, _compat.all_operators()):
        if _compat.has_kernel(name, COMPOSED):
            yield name, "AutogradCPU"
        if not _compat.has_kernel(name, "CPU"):
            yield name, "CPU"


def _reduces_by_name(name: str) -> bool:
    """`scatter` with `reduce="add"` or `"multiply"`."""
    return short_name(name) == "scatter" and "reduce" in name


def rounding_kernels() -> list[str]:
    """The exact operators whose CPU kernels round."""
    names = _compat.operators_with_key("CPU")
    return [name for name in names if short_name(name) in _ROUNDING or _reduces_by_name(name)]


def may_multiply(name: str) -> bool:
    """Then it is not exact on complex numbers, whose products some CPUs fuse."""
    return short_name(name) in ("cumprod", "scatter_reduce") or _reduces_by_name(name)
