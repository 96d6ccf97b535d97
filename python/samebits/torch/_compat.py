"""Every private name of PyTorch's that the backend uses, apart from those of ATen's operators."""

import functools
import re
import sys
import warnings
from collections.abc import Callable, Iterable
from types import CodeType, ModuleType
from typing import Any

import torch
from torch import Tensor

OLDEST, NEWEST = (2, 9), (2, 16)
VERSION = tuple(map(int, re.findall(r"\d+", torch.__version__)[:2]))

_missing: list[str] = []


def _find(path: str) -> Any:
    try:
        return functools.reduce(getattr, path.split("."), torch)
    except AttributeError:
        _missing.append(f"torch.{path}")
        return None


@functools.cache
def probe() -> None:
    """Raises if this PyTorch lacks a name, and otherwise warns once if it is not a tested one."""
    tested = "{}.{} to {}.{}".format(*OLDEST, *NEWEST)
    if _missing:
        raise RuntimeError(
            f"samebits.torch supports PyTorch {tested}. It cannot run on {torch.__version__}, "
            f"which lacks {', '.join(_missing)}"
        )
    if not OLDEST <= VERSION <= NEWEST:
        warnings.warn(
            f"samebits.torch is tested with PyTorch {tested}, not {torch.__version__}: "
            "its results here may not be those of the other versions",
            stacklevel=3,
        )


# The dispatcher

CORE = _find("_C")
KeySet = _find("_C.DispatchKeySet")
key_named = _find("_C._dispatch_key_parse")
is_operator = _find("_C._dispatch_has_kernel")
all_operators = _find("_C._dispatch_get_all_op_names")
operators_with_key = _find("_C._dispatch_get_registrations_for_dispatch_key")
has_kernel = _find("_C._dispatch_has_kernel_for_dispatch_key")
has_computed_kernel = _find("_C._dispatch_has_computed_kernel_for_dispatch_key")
computed_kernel = _find("_C._dispatch_get_computed_kernel_for_dispatch_key")
schema_of = _find("_C._get_schema")
schemas_of = _find("_C._jit_get_schemas_for_operator")
scoped_library = _find("library._scoped_library")
excluding = _find("_C._ExcludeDispatchKeyGuard")
without_torch_function = _find("_C.DisableTorchFunction")
is_autocast_on = _find("_C._is_any_autocast_enabled")
has_torch_function = _find("_C._has_torch_function")
takes_numbers = _find("_C._should_allow_numbers_as_tensors")
set_key_included = _find("_C._dispatch_tls_set_dispatch_key_included")
SPARE_KEY = "DeferredInit"  # kept for torchdistx. It is above autograd, and has no kernels
FIND_OPERATOR = "_jit_get_operation"  # in torch._C: `torch.ops` calls it once for each name
_find(f"_C.{FIND_OPERATOR}")


def operator_named(name: str) -> Any:
    space, _, rest = name.partition("::")
    base, _, overload = rest.partition(".")
    return getattr(getattr(getattr(torch.ops, space), base), overload or "default")


def register(library: Any, name: str, key: str, kernel: Callable[..., Any]) -> None:
    """`library.impl` with the call's keys, less checks that are slow for thousands of kernels."""
    library.m.impl(name, key_named(key), kernel, True)


# Tensors and generators

has_storage = _find("_C._has_storage")
_overlap = _find("_debug_has_internal_overlap")
_find("Generator._cdata")


def overlaps_itself(x: Tensor) -> bool:
    return bool(_overlap(x) == 1)


def is_same_generator(a: torch.Generator, b: torch.Generator) -> bool:
    return a._cdata == b._cdata


# Autograd and other transforms

graph_task = _find("_C._current_graph_task_id")
next_node_number = _find("autograd._get_sequence_nr")
current_node = _find("_C._current_autograd_node")
MODULE_CALL = _find("nn.Module._call_impl.__code__")
RUN_BACKWARD = "_engine_run_backward"  # in torch.autograd
are_transforms_active = _find("_C._are_functorch_transforms_active")
dispatch_modes = _find("_C._len_torch_dispatch_stack")
_mode_of = _find("_C._get_dispatch_mode")
_FAKE = _find("_C._TorchDispatchModeKey.FAKE")
_find(f"autograd.{RUN_BACKWARD}")
_find("autograd.forward_ad._current_level")


_PLAIN = Tensor.__torch_dispatch__


def node_number(node: Any) -> int:
    return int(node._sequence_nr())


def is_forward_mode() -> bool:
    return torch.autograd.forward_ad._current_level >= 0


def are_traced(tensors: Iterable[Tensor | None]) -> bool:
    """Whether any is fake, or of another class that gives operators its own meaning."""
    return any(x is not None and type(x).__torch_dispatch__ is not _PLAIN for x in tensors)


def is_parameter(x: Tensor) -> bool:
    """Or a view of one, such as the transposed weight of a linear layer."""
    return isinstance(x, torch.nn.Parameter) or isinstance(x._base, torch.nn.Parameter)


def has_values(x: Tensor) -> bool:
    """Whether it holds values itself."""
    return type(x).__torch_dispatch__ is _PLAIN and not x.is_meta and not x._is_zerotensor()


def is_faking() -> bool:
    """Whether a compiler or an exporter is running the program on tensors without values."""
    return bool(dispatch_modes()) and _mode_of(_FAKE) is not None


def are_real(tensors: Iterable[Tensor | None]) -> bool:
    """Whether their values can be read: they are neither traced nor inside `vmap`."""
    return not are_traced(tensors) and not are_transforms_active()


# Paths around the dispatcher

is_flash_attention_on = _find("_C._get_flash_sdp_enabled")
FUSED_PATHS = [
    (_find("_C._get_mkldnn_enabled"), _find("_C._set_mkldnn_enabled")),
    (_find("_C._get_nnpack_enabled"), _find("_C._set_nnpack_enabled")),
    (_find("_C._jit_can_fuse_on_cpu"), _find("_C._jit_override_can_fuse_on_cpu")),
]

# torch.distributed, which a build of PyTorch may lack

if torch.distributed.is_available():
    finished_work = _find("_C._distributed_c10d._create_work_from_future")
    register_reduction = _find("distributed._register_comm_hook")
    _find("distributed.ProcessGroup._get_backend")


def cpu_transport(group: Any) -> str:
    return str(group._get_backend(torch.device("cpu")).name())


def averages_over_active_ranks(ddp: Any) -> bool:
    """Under `join(divide_by_initial_world_size=False)`."""
    return bool(ddp._join_config.enable) and not ddp._divide_by_initial_world_size


def is_saved_buffer(module: torch.nn.Module, name: str) -> bool:
    return name not in module._non_persistent_buffers_set


# The compiler. Its modules take seconds to import, so these are looked up when they are there.

DYNAMO, CHOOSE_CALLBACK = "torch._dynamo.eval_frame", "_callback_from_stance"
_Inductor = _find("_TorchCompileInductorWrapper")
# The classes whose calls compile a graph, or run one that was compiled.
INDUCTOR_ENTRIES = {
    "torch": "_TorchCompileInductorWrapper",
    "torch._inductor.output_code": "CompiledFxGraph",
    "torch.export.pt2_archive._package": "AOTICompiledModel",
}


_frames = _find("_C._dynamo.eval_frame")
_find("_C._dynamo.eval_frame.set_code_exec_strategy")


def never_compile(code: CodeType) -> None:
    """Dynamo then leaves this code alone, and all that it calls."""
    skip = _frames._FrameAction.SKIP
    _frames.set_code_exec_strategy(code, _frames._FrameExecStrategy(skip, skip))


def leads_to_inductor(callback: Callable[..., Any] | None) -> bool:
    while hasattr(callback, "_torchdynamo_orig_backend"):
        callback = callback._torchdynamo_orig_backend  # type: ignore[union-attr]
    return isinstance(callback, _Inductor)


def count_a_compiled_frame() -> None:
    """Where Dynamo counts them, `fullgraph=True` fails if there was none. Below 0 it is off."""
    dynamo: ModuleType = sys.modules[DYNAMO]
    exchange = getattr(dynamo, "set_fullgraph_compiled_frame_count", None)
    if exchange is not None and exchange(-1) >= 0:
        exchange(1)
