"""Write the service's methods from the table of operations. With --check, only compare them.

A command that called the operations themselves would load the database's libraries, even to talk
to a server. The generated class gives it their signatures and routes alone.
"""

import inspect
import re
import sys
from dataclasses import fields
from pathlib import Path
from typing import get_type_hints

from referee.contest.core.operations import Operation, all_operations

TARGET = Path(__file__).resolve().parent.parent / "referee/service/interface.py"
_TEMPLATE = '''# Written by `make generate` from each @operation in referee/contest. Do not edit it.
# mypy: disable-error-code="empty-body"
"""What may be asked of an arena, whether it is on this machine or behind a server."""

from __future__ import annotations

from typing import TYPE_CHECKING

from referee.contest.core.route import Route
from referee.service.calls import Performer, calls

if TYPE_CHECKING:
{imports}

class Service(Performer):
{methods}'''


def _signature(operation: Operation) -> str:
    """Spell the operation's signature as a method's, with each type under its module's name."""
    hints = get_type_hints(operation.function)
    _, _, *own = inspect.signature(operation.function).parameters.values()
    parameters = [each.replace(annotation=hints[each.name]) for each in own]
    text = str(inspect.Signature(parameters, return_annotation=hints["return"]))
    # For a caller, a function that is decorated with @contextmanager gives no iterator.
    text = text.replace("collections.abc.Iterator[None]", "contextlib.AbstractContextManager[None]")
    return f"(self, {text[1:]}".replace(", )", ")").replace("NoneType", "None")


def _method(name: str, operation: Operation) -> str:
    where = repr(operation.function.__module__)
    if route := operation.route:
        given = {
            each.name: getattr(route, each.name)
            for each in fields(route)
            if getattr(route, each.name) != each.default
        }
        where += f", Route({', '.join(f'{key}={value!r}' for key, value in given.items())})"
    return f"    @calls({where})\n    def {name}{_signature(operation)}: ...\n"


def generate() -> str:
    methods = "".join(_method(*each) for each in all_operations().items())
    modules = sorted(set(re.findall(r"[ \[]((?:[a-z_]+\.)+)[A-Z]", methods)))
    imports = "".join(f"    import {module.rstrip('.')}\n" for module in modules)
    return _TEMPLATE.format(imports=imports, methods=methods)


def main() -> None:
    if "--check" not in sys.argv:
        TARGET.write_text(generate())
    elif TARGET.read_text() != generate():
        sys.exit(f"{TARGET.name} is out of date. Run: make generate")


if __name__ == "__main__":
    main()
