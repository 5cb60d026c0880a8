"""Whether a test failed because it noticed something, or only because something crashed."""

from __future__ import annotations

import dis
from types import TracebackType

from .facts import End
from .files import Files, Role

_NOTICES = {"AssertionError", "Failed", "Warning"}
_ACCIDENTS = (TypeError, AttributeError, LookupError, NameError, ArithmeticError, StopIteration)


def end_of(error: BaseException, files: Files) -> End:
    if _NOTICES.intersection(base.__name__ for base in type(error).__mro__):
        return End.NOTICED
    if type(error).__name__.endswith("ExceptionGroup"):
        ends = {end_of(each, files) for each in getattr(error, "exceptions", ())}
        return next((end for end in (End.NOTICED, End.REFUSED) if end in ends), End.CRASHED)
    steps: list[TracebackType] = []
    step = error.__traceback__
    while step:
        steps.append(step)
        step = step.tb_next
    roles = [files.role(each.tb_frame.f_code.co_filename) for each in steps]
    ours = [role for role in roles if role is not Role.LIBRARY]
    if not ours:
        return End.NOTICED  # A plugin has judged the test.
    last = steps[-1]
    # A mock that raises was told to.
    if last.tb_frame.f_code.co_filename.endswith("/mock.py"):
        return End.NOTICED
    on_purpose = dis.opname[last.tb_frame.f_code.co_code[last.tb_lasti]] == "RAISE_VARARGS"
    if ours[-1] is Role.TEST:
        # A parser that the test hands a result to, in C or in Python, is a check of that result.
        judged = roles[-1] is Role.LIBRARY or not isinstance(error, _ACCIDENTS)
        # So is a stand-in that fails if the project calls it.
        judged |= on_purpose or Role.PROJECT in ours
        return End.NOTICED if judged else End.CRASHED
    return End.REFUSED if on_purpose and roles[-1] is Role.PROJECT else End.CRASHED
