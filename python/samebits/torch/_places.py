"""Where in a program an operator is called: the module, and the line."""

import bisect
import inspect
import weakref
from types import FrameType
from typing import Any, NamedTuple

from . import _compat
from ._strict import Owner, owner_of

_MOST_NODES = 1 << 18  # the latest so many of autograd's nodes keep their places


class Place(NamedTuple):
    """In a backward pass, all but `node` describe the forward call, if that was watched."""

    module: str = ""
    """Its path from the outermost module that is running, such as "encoder.layer.1.output"."""
    module_type: str = ""
    """The name of its class. It is empty outside all modules."""
    file: str = ""
    line: int = 0
    """The innermost line outside PyTorch and samebits."""
    own_file: str = ""
    own_line: int = 0
    """The innermost line outside all installed packages."""
    node: str = ""
    """In a backward pass, the node that is running, such as "AddmmBackward0"."""


class Places:
    """Of one thread, in which PyTorch numbers autograd's nodes in the order of their making."""

    def __init__(self) -> None:
        self._paths: weakref.WeakKeyDictionary[Any, weakref.WeakKeyDictionary[Any, str]]
        self._paths = weakref.WeakKeyDictionary()  # by the outermost module, and then by module
        # The nodes from _ends[i - 1] up to _ends[i] were made at _makers[i].
        self._ends = [_compat.next_node_number()]
        self._makers: list[Place | None] = [None]
        self._latest_maker: Place | None = None

    def has_new_nodes(self) -> bool:
        return bool(_compat.next_node_number() != self._ends[-1])

    def note_nodes(self, place: Place) -> None:
        """The nodes since the last note were made here."""
        if len(self._ends) > 2 * _MOST_NODES:
            del self._ends[:_MOST_NODES], self._makers[:_MOST_NODES]
            self._makers[0] = None
        self._ends.append(_compat.next_node_number())
        self._makers.append(place)

    def here(self) -> Place:
        node = _compat.current_node()
        if node is None:
            return self._on_stack()
        index = bisect.bisect_right(self._ends, _compat.node_number(node))
        if index < len(self._ends):  # else it adds up a leaf's gradient, right after its maker
            self._latest_maker = self._makers[index]
        # A checkpoint runs its modules again, within a node.
        place = self._latest_maker if not _runs_module_in_backward() else None
        return Place(*(place or self._on_stack())[:-1], node.name())

    def _on_stack(self) -> Place:
        frame = inspect.currentframe()
        calls, caller, own = [], None, None
        while frame is not None:
            code = frame.f_code
            if code is _compat.MODULE_CALL:
                calls.append(frame)
            elif own is None and (owner := owner_of(code.co_filename)) is not Owner.US:
                caller = caller or (code.co_filename, frame.f_lineno)
                if owner is Owner.USER:
                    own = code.co_filename, frame.f_lineno
            frame = frame.f_back
        return Place(*self._module(calls), *(caller or ("", 0)), *(own or ("", 0)))

    def _module(self, calls: list[FrameType]) -> tuple[str, str]:
        """A module that is no part of the outermost one takes the path of its caller."""
        if not calls:
            return "", ""
        root, module = calls[-1].f_locals["self"], calls[0].f_locals["self"]
        paths = self._paths.get(root)
        if paths is None:
            paths = self._paths[root] = weakref.WeakKeyDictionary()
        path = paths.get(module)
        if path is None:
            paths.update({part: name for name, part in root.named_modules()})
            path = paths.setdefault(module, self._module(calls[1:])[0])
        return path, type(module).__name__


def _runs_module_in_backward() -> bool:
    frame = inspect.currentframe()
    while frame is not None and frame.f_code.co_name != _compat.RUN_BACKWARD:
        if frame.f_code is _compat.MODULE_CALL:
            return True
        frame = frame.f_back
    return False
