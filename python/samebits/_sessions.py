"""Turning a backend on and off, in nested sessions."""

import threading
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any


class Session:
    """One call of `enable`. It lasts until `close`, or the end of its `with` block."""

    def __init__(self, strict: bool, switch: "Switch | None" = None, **options: Any) -> None:
        self.strict = strict
        self._options = options
        self._switch = switch

    def close(self) -> None:
        """Ends this session. When none is left, NumPy or PyTorch runs its own code again."""
        if self._switch is not None:
            self._switch.close(self)

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class Switch:
    """`turn_on` puts what undoes it on the stack. `follow` gets the latest session's
    options as keywords, whenever that session changes."""

    def __init__(
        self,
        turn_on: Callable[[ExitStack], None],
        follow: Callable[..., None] = lambda **_: None,
    ) -> None:
        self._turn_on, self._follow = turn_on, follow
        self._lock = threading.RLock()
        self._undo = ExitStack()
        self.sessions: list[Session] = []

    def _follow_latest(self) -> None:
        self._follow(strict=self.sessions[-1].strict, **self.sessions[-1]._options)

    def open(self, strict: bool, **options: Any) -> Session:
        """Turns it on, unless it is on."""
        with self._lock:
            if not self.sessions:
                with ExitStack() as stack:
                    self._turn_on(stack)
                    self._undo.push(stack.pop_all())
            self.sessions.append(Session(strict, self, **options))
            self._follow_latest()
            return self.sessions[-1]

    def close(self, session: Session | None = None) -> None:
        """Ends this session, or else the latest, if it is open."""
        with self._lock:
            if not self.sessions or (session is not None and session not in self.sessions):
                return
            self.sessions.remove(session or self.sessions[-1])
            if self.sessions:
                self._follow_latest()
            else:
                self._undo.close()
