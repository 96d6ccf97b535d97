"""Which tensors an operator reads, and which it defines: its schema, and what that leaves out."""

import re
import weakref
from collections.abc import Iterable
from typing import Any, TypeAlias

import torch
from torch import Tensor

from . import _compat
from ._strict import short_name

Unwritten: TypeAlias = weakref.WeakSet[Any]  # storages of which a part may be uninitialised
Arguments: TypeAlias = tuple[Any, ...]
Keywords: TypeAlias = dict[str, Any]

_NUMBERS = {bool: torch.bool, int: torch.int64, float: torch.float64, complex: torch.complex128}


def _any_of(names: str) -> re.Pattern[str]:
    return re.compile("|".join(names.split()))


# These match an operator's short name.
_ALLOCATES = _any_of(r"(new_)?empty(_\w+)? _empty_\w+ resize(_as)? _resize_output")
_IGNORES_VALUES = _any_of(r"""
    is_(same_size|pinned|set_to|coalesced) sym_\w+ (dense|sparse)_dim _nnz record_stream set
    _has_same_storage_numel _assert_tensor_metadata _fused_sdp_choice _new_zeros_with_same_\w+
""")
_UNMARKED_VIEWS = _any_of(r"_unsafe_view unsafe_split(_with_sizes)?")
_IGNORES_SELF = _any_of(r"""
    \w+_like new_\w+ (_foreach_)?(fill|zero|copy) normal_functional uniform random exponential
    geometric cauchy log_normal
""")
_DRAWS_INTO_SELF = re.compile(r"aten::(normal_|bernoulli_|bernoulli\.(p|Tensor|float_out))(\W|_|$)")
_SCALES_SELF = _any_of("addmm addmv addr addbmm baddbmm _addmm_activation")  # by beta
# Some of `self` passes to the result untouched, so it need not have been initialised.
_CARRIES_SELF = _any_of(r"""
    clone _to_copy (_unsafe_)?index_put _index_put_impl index_(copy|fill) masked_(fill|scatter) put
    scatter(_reduce)? index_reduce (slice|select|diagonal|as_strided)_scatter
""")

# Workspaces, whose contents are unspecified: results by their places, and arguments by name.
_WORKSPACE_RESULTS = {
    "_ctc_loss": (1,),
    "_embedding_bag": (1, 2, 3),
    "_embedding_bag_forward_only": (1, 2, 3),
    "_scaled_dot_product_fused_attention_overrideable": range(2, 9),
    "log_sigmoid_forward": (1,),
    "mkldnn_rnn_layer": (3,),
}
_WORKSPACES = _any_of(r"""
    workspace reserve\w* log_alpha offset2bag bag_size maximum_indices buffer philox_\w+ cum_seq_\w
""")
# These update their running statistics, though their schemas do not say so.
_UNMARKED_UPDATES = ("native_batch_norm", "batch_norm_update_stats", "batch_norm", "instance_norm")
# A collective returns before its results are there. Only these send what they call `tensors`.
_SENDS = _any_of(r"c10d::(allreduce|allreduce_coalesced|reduce|send)")


def _tensors(values: Iterable[Any]) -> list[Tensor]:
    found = []
    for value in values:
        if isinstance(value, Tensor):
            if _compat.has_values(value):
                found.append(value)
        elif isinstance(value, list | tuple):
            found += _tensors(value)
    return found


def storage_of(x: Any) -> Any:
    is_plain = isinstance(x, Tensor) and _compat.has_values(x) and x.layout is torch.strided
    return x.untyped_storage() if is_plain else None


class Operands:
    """Of one operator. An argument is known by its place in the schema."""

    def __init__(self, name: str) -> None:
        self.name, self.operator = name, _compat.operator_named(name)
        schema = _compat.schema_of(*name.partition(".")[::2])
        arguments, short = schema.arguments, short_name(name)
        self._names = [it.name for it in arguments]
        self._defaults = [it.default_value for it in arguments]
        self._positional = sum(not it.kwarg_only for it in arguments)
        self._single = [n for n, it in enumerate(arguments) if str(it.type) == "Tensor"]
        tensors = [n for n, it in enumerate(arguments) if "Tensor" in str(it.type)]
        aliases = [it.alias_info for it in schema.returns if it.alias_info]

        self.allocates = bool(_ALLOCATES.fullmatch(short))
        self._carries = bool(_CARRIES_SELF.fullmatch(short))
        self._scales = bool(_SCALES_SELF.fullmatch(short))
        self._updates = short in _UNMARKED_UPDATES
        self._is_rrelu = short.startswith("rrelu_with_noise")
        self._is_seeded = torch.Tag.nondeterministic_seeded in self.operator.tags
        self._is_seeded |= any("Generator" in str(it.type) for it in arguments)
        self.is_view = not self.allocates and (
            any(not alias.is_write for alias in aliases)
            or torch.Tag.inplace_view in self.operator.tags
            or bool(_UNMARKED_VIEWS.fullmatch(short))
        )

        read = [n for n in tensors if not arguments[n].is_out]
        written = [n for n in tensors if (alias := arguments[n].alias_info) and alias.is_write]
        new = [n for n, it in enumerate(schema.returns) if not it.alias_info]
        if self.is_view or self.allocates or _IGNORES_VALUES.fullmatch(short):
            read, written, new = [], [], []
        elif name.startswith("c10d::"):
            sent = "input" if not _SENDS.fullmatch(short) else "tensors"
            read, written, new = [n for n in read if self._names[n].startswith(sent)], [], []
        elif name.startswith("_c10d_functional::"):
            read, written, new = ([], [], new) if "wait" in name else (read, [], [])
        elif name.startswith("aten::"):
            if _IGNORES_SELF.fullmatch(short) or _DRAWS_INTO_SELF.match(name):
                read = [n for n in read if self._names[n] != "self"]
            read = [n for n in read if not _WORKSPACES.fullmatch(self._names[n])]
            unspecified = _WORKSPACE_RESULTS.get(short, ())
            new = [n for n in new if n not in unspecified]
            if unspecified:
                written = [n for at, n in enumerate(written) if at not in unspecified]
        else:  # what a custom operator writes to may be an `out` by another name
            read = [n for n in read if n not in written]
        self._read, self._written, self._new = read, written, new
        self.has_any = bool(read or written or new) or name.startswith("c10d::")
        self._has_one_result = len(schema.returns) == 1

    def _at(self, places: Iterable[int], args: Arguments, kwargs: Keywords) -> list[Any]:
        return [
            args[n] if n < len(args) else kwargs.get(self._names[n], self._defaults[n])
            for n in places
        ]

    def named(self, args: Arguments, kwargs: Keywords) -> Keywords:
        """All the arguments of a call, with their defaults."""
        return dict(zip(self._names, self._at(range(len(self._names)), args, kwargs), strict=True))

    def split(self, named: Keywords) -> tuple[Arguments, Keywords]:
        """The inverse of `named`."""
        pairs = list(named.items())
        return tuple(named.values())[: self._positional], dict(pairs[self._positional :])

    def has_numbers(self, args: Arguments) -> bool:
        """Whether a number stands for a tensor."""
        for n in self._single:
            if n < len(args) and not isinstance(args[n], Tensor) and args[n] is not None:
                return True
        return False

    def acceptable(self, args: Arguments) -> Arguments:
        """Only arithmetic takes such numbers back. TorchScript hands them to other operators."""
        if _compat.takes_numbers(self.name.partition("::")[2].partition(".")[0]):
            return args
        return tuple(
            torch.tensor(x, dtype=_NUMBERS[type(x)], device="cpu")
            if n in self._single and type(x) in _NUMBERS
            else x
            for n, x in enumerate(args)
        )

    def draws(self, args: Arguments, kwargs: Keywords) -> bool:
        if not self._is_seeded:
            return False
        named = self.named(args, kwargs)
        return all(named.get(it) != 0 for it in ("dropout_p", "dropout", "train", "training"))

    def _carries_unwritten(self, args: Arguments, unwritten: Unwritten) -> bool:
        return self._carries and storage_of(args[0]) in unwritten

    def reads(self, args: Arguments, kwargs: Keywords, unwritten: Unwritten) -> list[Tensor]:
        places = self._read
        if (self._scales and kwargs.get("beta") == 0) or self._carries_unwritten(args, unwritten):
            places = places[1:]
        elif self._is_rrelu and not ("backward" in self.name and args[5]):
            places = [n for n in places if self._names[n] != "noise"]
        return _tensors(self._at(places, args, kwargs))

    def defines(
        self, args: Arguments, kwargs: Keywords, result: Any, unwritten: Unwritten
    ) -> list[Tensor]:
        if self._carries_unwritten(args, unwritten):
            return []
        found = [result if self._has_one_result else result[n] for n in self._new]
        return _tensors(found) + self.overwrites(args, kwargs)

    def overwrites(self, args: Arguments, kwargs: Keywords) -> list[Tensor]:
        written = self._written
        if self._is_rrelu and not self.draws(args, kwargs):
            written = [n for n in written if self._names[n] != "noise"]
        if self._updates:
            named = self.named(args, kwargs)
            if named.get("training", named.get("use_input_stats", True)):
                return _tensors([named["running_mean"], named["running_var"]])
        return _tensors(self._at(written, args, kwargs)) if written else []

    def track(self, args: Arguments, kwargs: Keywords, result: Any, unwritten: Unwritten) -> None:
        """Keeps `unwritten` up to date after a call."""
        if self.allocates or self._carries_unwritten(args, unwritten):
            if (storage := storage_of(result)) is not None:
                unwritten.add(storage)
        elif self._written and unwritten:
            for x in self.defines(args, kwargs, result, unwritten):
                if (storage := storage_of(x)) in unwritten and x.nbytes >= storage.nbytes():
                    unwritten.discard(storage)
