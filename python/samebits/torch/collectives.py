"""The collectives of torch.distributed that compute, and DDP's reduction, correctly rounded.

Our kernels stand in the dispatcher, where calls from Python and from C++ meet. Each finishes its
work before it returns.
"""

import contextlib
import functools
import warnings
import weakref
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import torch
import torch.distributed as dist
from torch import Tensor
from torch.nn.parallel import DistributedDataParallel

from .. import _core
from . import _compat
from ._exchange import Group, combine, gathering
from ._kernels import reduce
from ._registry import ALL_FLOATS, COMPLEX, Unsupported, replaced, while_enabled
from ._session import is_enabled
from ._strict import NotReproducibleWarning, say_once, short_name, state

_OPERATIONS = {"SUM": _core.SUM, "AVG": _core.MEAN, "MIN": _core.MIN, "MAX": _core.MAX}
_TRANSPORTS = ("gloo", "mpi")


def _down_columns(operation: int, rows: Tensor) -> Tensor:
    return reduce(operation, rows, [0])


def _vector(x: Tensor) -> Tensor:
    """x's own memory if that is contiguous, and else a copy."""
    x = x.data.resolve_conj().resolve_neg().contiguous()
    return (torch.view_as_real(x) if x.is_complex() else x).view(-1)


def _put_back(x: Tensor, vector: Tensor) -> None:
    if vector.data_ptr() != x.data_ptr():
        x.data.copy_(vector.view(x.dtype).view(x.shape))


def _all_reduce(group: Group, operation: int, x: Tensor, root: int | None = None) -> None:
    vector, function = _vector(x), functools.partial(_down_columns, operation)
    combine(group, [vector], [1] * group.size(), function, vector, root)
    _put_back(x, vector)


def _reduce_scatter(group: Group, operation: int, out: Tensor, parts: Sequence[Tensor]) -> None:
    vectors = [[_vector(part)] for part in parts]
    rows = gathering(group, vectors, [1] * group.size(), vectors[group.rank()][0])()
    _put_back(out, _down_columns(operation, rows))


def _finished(tensors: Sequence[Tensor]) -> Any:
    future = torch.futures.Future()
    future.set_result(list(tensors))
    return _compat.finished_work(future).boxed()


def _only(tensors: Sequence[Any]) -> Any:
    if len(tensors) != 1:
        raise Unsupported("a list of tensors from each rank")
    return tensors[0]


def _check_parts(group: Group, out: Tensor, parts: Sequence[Tensor]) -> Sequence[Tensor]:
    if len(parts) != group.size() or parts[group.rank()].numel() != out.numel():
        raise ValueError(
            f"reduce_scatter needs a part for each of {group.size()} ranks, and this rank's must "
            f"have the output's {out.numel()} elements; they have {[x.numel() for x in parts]}"
        )
    if any(part.dtype is not out.dtype for part in parts):
        raise TypeError(f"reduce_scatter needs inputs of the output's type, {out.dtype}")
    return parts


def _cut(group: Group, out: Tensor, x: Tensor) -> Sequence[Tensor]:
    if x.numel() != group.size() * out.numel():
        raise ValueError(
            f"reduce_scatter needs an input of {group.size()} times the output's {out.numel()} "
            f"elements, not {x.numel()}"
        )
    return _check_parts(group, out, x.data.reshape(group.size(), out.numel()).unbind())


# Each takes the group and the operation, and then the operator's other arguments.


def _allreduce(group: Group, operation: int, tensors: list[Tensor], *_: Any) -> Any:
    _all_reduce(group, operation, _only(tensors))
    return tensors, _finished(tensors)


def _allreduce_coalesced(group: Group, operation: int, tensors: list[Tensor], *_: Any) -> Any:
    for x in tensors:
        _all_reduce(group, operation, x)
    return _finished(tensors)


def _reduce(group: Group, operation: int, tensors: list[Tensor], root: int, *_: Any) -> Any:
    if not 0 <= root < group.size():
        raise ValueError(f"reduce: the destination {root} is not one of {group.size()} ranks")
    _all_reduce(group, operation, _only(tensors), root)
    return _finished(tensors)


def _scatter_list(group: Group, operation: int, outs: list[Tensor], lists: Any, *_: Any) -> Any:
    _reduce_scatter(group, operation, outs[0], _check_parts(group, _only(outs), _only(lists)))
    return outs, _finished(outs)


def _scatter_tensor(group: Group, operation: int, out: Tensor, x: Tensor, *_: Any) -> Any:
    _reduce_scatter(group, operation, out, _cut(group, out, x))
    return out, _finished([out])


def _scatter_coalesced(group: Group, operation: int, outs: list[Tensor], xs: Any, *_: Any) -> Any:
    for out, parts in [(out, _cut(group, out, x)) for out, x in zip(outs, xs, strict=True)]:
        _reduce_scatter(group, operation, out, parts)
    return _finished(outs)


# With the place of the group among the arguments. The operation follows it.
_OPERATORS: dict[str, tuple[Callable[..., Any], int]] = {
    "c10d::allreduce_": (_allreduce, 1),
    "c10d::allreduce_coalesced_": (_allreduce_coalesced, 1),
    "c10d::reduce_": (_reduce, 1),
    "c10d::reduce_scatter_": (_scatter_list, 2),
    "c10d::_reduce_scatter_base_": (_scatter_tensor, 2),
    "c10d::reduce_scatter_tensor_coalesced_": (_scatter_coalesced, 2),
}


def _operation(group: Group, name: str, tensors: Sequence[Tensor]) -> int:
    """Ours for the ReduceOp of this name, if we cover the call."""
    if name not in _OPERATIONS:
        raise Unsupported(f"ReduceOp.{name}")
    for x in tensors:
        if x.layout is not torch.strided:
            raise Unsupported("sparse tensors")
        if x.dtype not in (ALL_FLOATS | COMPLEX if name in ("SUM", "AVG") else ALL_FLOATS):
            raise Unsupported(str(x.dtype).removeprefix("torch."))
    if (transport := _compat.cpu_transport(group)) not in _TRANSPORTS:
        raise Unsupported(f"groups on {transport}")
    return _OPERATIONS[name]


def _leave_to_stock(name: str, detail: str) -> None:
    """Even strict mode only warns: an error on some ranks would leave the others waiting."""
    state.calls.stock[name] += 1
    if short_name(name) not in state.allowed:
        say_once(
            f"samebits has no reproducible {name} for {detail}: its bits may depend on the order "
            "of the ranks and on the transport's algorithm",
            NotReproducibleWarning,
        )


def _name_of(op: Any, boxed_group: Any, stock_allreduce: Any) -> str:
    """Older releases of PyTorch hide a ReduceOp's kind, so there we try it on two numbers."""
    if hasattr(op, "op"):
        return dist.ReduceOp.RedOpType(op.op()).name
    group, keys = dist.ProcessGroup.unbox(boxed_group), _compat.KeySet(_compat.key_named("CPU"))
    n, x = group.size(), torch.tensor([1, group.rank() + 2], dtype=torch.float64, device="cpu")
    dist.Work.unbox(stock_allreduce.call_boxed(keys, [x], boxed_group, op, None)[1]).wait()
    count, value = (round(2 * number) / 2 for number in x.clamp_(max=2**60).tolist())
    return (
        "SUM" if count == n else {2: "MIN", n + 1: "MAX", (n + 3) / 2: "AVG"}.get(value, "PRODUCT")
    )


def _kernel(name: str, stock: Any, stock_allreduce: Any) -> Callable[..., Any]:
    function, at = _OPERATORS[name]

    def kernel(keys: Any, *args: Any, **kwargs: Any) -> Any:
        tensors = [args[0]] if isinstance(args[0], Tensor) else args[0]
        if not any(x.is_floating_point() or x.is_complex() for x in tensors):
            state.calls.exact[name] += 1
            return stock.call_boxed(keys, *args, **kwargs)
        group = dist.ProcessGroup.unbox(args[at])
        kind = _name_of(args[at + 1], args[at], stock_allreduce)
        try:
            operation = _operation(group, kind, tensors)
            result = function(group, operation, *args[:at], *args[at + 2 :])
        except Unsupported as failure:
            _leave_to_stock(name, str(failure))
        else:
            state.calls.samebits[name] += 1
            return result
        return stock.call_boxed(keys, *args, **kwargs)

    return kernel


def _average(owner: Callable[[], Any], bucket: Any) -> Any:
    """DDP's hook. Without one, DDP would round each rank's share of the mean before the sum.

    It cannot be taken off again, so with the backend off it does what DDP does."""
    ddp, x = owner(), bucket.buffer()
    group = ddp.process_group
    counts = [1] * group.size()
    if _compat.averages_over_active_ranks(ddp):
        active = torch.zeros(group.size(), dtype=torch.int64, device="cpu")
        active[group.rank()] = _compat.graph_task() != -1
        group.allreduce([active]).wait()
        counts = active.tolist()
    if is_enabled() and not x.is_sparse and _compat.cpu_transport(group) in _TRANSPORTS:
        vector, mean = _vector(x), functools.partial(_down_columns, _core.MEAN)
        combine(group, [vector] * counts[group.rank()], counts, mean, vector)
        state.calls.samebits["c10d::allreduce_"] += 1
        done = torch.futures.Future()
        done.set_result(x)
        return done
    x = x.div_(sum(counts)) if x.is_sparse else x.mul_(1 / sum(counts))
    return group.allreduce([x]).get_future().then(lambda future: future.value()[0])


_seen: weakref.WeakSet[Any] = weakref.WeakSet()


def _hooking(method: Callable[..., Any]) -> Callable[..., Any]:
    """DDP takes one hook, so ours waits for the first use, and yields to the program's own."""

    @functools.wraps(method)
    def hooked(ddp: Any, /, *args: Any, **kwargs: Any) -> Any:
        if ddp not in _seen:
            _seen.add(ddp)
            if getattr(ddp, "device_type", None) == "cpu" and hasattr(ddp, "reducer"):
                with contextlib.suppress(RuntimeError):
                    _compat.register_reduction(ddp.reducer, weakref.ref(ddp), _average)
        return method(ddp, *args, **kwargs)

    return hooked


@while_enabled
def _reducing() -> Iterator[None]:
    with contextlib.ExitStack() as stack:
        if dist.is_available():
            library = stack.enter_context(_compat.scoped_library("c10d", "IMPL"))
            pairs = [(name, "CPU") for name in _OPERATORS] + [("c10d::allreduce_", "SparseCPU")]
            stock = {
                (n, key): _compat.computed_kernel(n, _compat.key_named(key)) for n, key in pairs
            }
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "(?s).*Overriding a previously registered kernel")
                for name, key in pairs:
                    kernel = _kernel(name, stock[name, key], stock["c10d::allreduce_", "CPU"])
                    library.impl(name, kernel, key, with_keyset=True, allow_override=True)
            for name in "forward", "join_hook":
                method = _hooking(getattr(DistributedDataParallel, name))
                stack.enter_context(replaced(DistributedDataParallel, name, method))
        yield
