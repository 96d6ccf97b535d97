"""Every private name of PyTorch's that the backend uses, apart from those of ATen's operators."""

import functools
import re
import sys
import warnings
from collections.abc import Callable, Iterable
from types import ModuleType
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
RUN_BACKWARD = "_engine_run_backward"  # in torch.autograd
_are_transforms_active = _find("_C._are_functorch_transforms_active")
dispatch_modes = _find("_C._len_torch_dispatch_stack")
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


def are_real(tensors: Iterable[Tensor | None]) -> bool:
    """Whether their values can be read: they are neither traced nor inside `vmap`."""
    return not are_traced(tensors) and not _are_transforms_active()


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
