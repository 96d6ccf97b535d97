"""What happens to a call that is not reproducible, and the record of what ran where."""

import warnings
from collections import Counter
from dataclasses import dataclass, field


class NotReproducibleError(RuntimeError):
    """In strict mode: a floating-point operator is neither ours nor known to be exact."""


class NotReproducibleWarning(UserWarning):
    """The same without strict mode, once for each operator."""


@dataclass
class Report:
    """Calls by operator, ours to each other included. Operators that are always exact are left
    alone, and so are not counted."""

    samebits: Counter[str] = field(default_factory=Counter)
    """Ran on our kernels."""
    exact: Counter[str] = field(default_factory=Counter)
    """Ran on PyTorch's, with arguments for which those are exact."""
    stock: Counter[str] = field(default_factory=Counter)
    """Ran on PyTorch's, and may not be reproducible. Empty in strict mode."""

    def __str__(self) -> str:
        places = {
            "samebits": self.samebits,
            "PyTorch, exact": self.exact,
            "PyTorch, NOT REPRODUCIBLE": self.stock,
        }
        lines = [
            f"{count:>9}  {name:<44}  {place}"
            for place, calls in places.items()
            for name, count in sorted(calls.items())
        ]
        return "\n".join([f"{'calls':>9}  {'operator':<44}  ran on", *lines])


@dataclass
class _State:
    strict: bool = True
    calls: Report = field(default_factory=Report)


state = _State()


def report() -> Report:
    """What has run where since the outermost `enable`. It stays readable after that ends."""
    calls = state.calls
    return Report(calls.samebits.copy(), calls.exact.copy(), calls.stock.copy())


def refuse(name: str, detail: str = "") -> None:
    """Raises in strict mode. Otherwise records that stock runs the call, and warns once."""
    message = f"samebits has no reproducible {name}" + (f" for {detail}" if detail else "")
    if state.strict:
        raise NotReproducibleError(
            f"{message}. With samebits.torch.enable(strict=False), PyTorch's own code runs it."
        ) from None
    state.calls.stock[name] += 1
    if state.calls.stock[name] == 1:
        warnings.warn(
            f"{message}: its bits may depend on the batch, the threads and the CPU",
            NotReproducibleWarning,
            stacklevel=4,
        )
