"""Read a script that was exported from a notebook as plain Python.

Jupyter writes each magic and shell command as a call on `get_ipython()`, and Colab leaves a shell
command as `!pip install …`. They are taken out of the code, and `get_ipython` is never defined,
since bots and libraries look for that name to tell whether they are in a notebook.
"""

from __future__ import annotations

import ast
import codecs
import re
import textwrap

# The magics that only measure or silence the code that they are given. That code is run.
_WRAPPERS = ("time", "capture")
_METHODS = ("run_line_magic", "run_cell_magic", "magic", "system", "getoutput")
# A line as it is typed in a notebook: `!ls`, `files = !ls`, `%time train()` or `%%capture`.
_TYPED = re.compile(
    rb"^(?P<indent>[ \t]*+)(?P<target>\w++ *= *)?(?:%time +(?P<code>.+)|!(?!=)|%%?[a-z])", re.M
)
_COMMENTED_OUT = re.compile(rb"^# Commented out IPython magic.*\n# (%%\w{1,30})", re.M)
_WRITTEN_TO_A_FILE = re.compile(rb"""run_cell_magic\(['"]writefile['"]""")


def may_be_exported(source: bytes) -> bool:
    """Say, without parsing it, whether a script may have lines that only a notebook can run."""
    return b"get_ipython()" in source or bool(_TYPED.search(source.removeprefix(codecs.BOM_UTF8)))


def parse(source: bytes, filename: str) -> ast.Module:
    """Parse a script, leaving out what only a notebook can run. Lines keep their numbers."""
    tree = _parse_past_typed_lines(source, filename)
    if b"get_ipython()" in source:
        _WithoutMagics(filename).visit(tree)
    return tree


def display(*objects: object, **options: object) -> None:
    """Do nothing, in place of the function that a notebook has without an import."""


def advice_on_cells(source: bytes) -> str:
    """Give advice if a name may be missing because its cell does not run, or else ""."""
    if found := _COMMENTED_OUT.search(source):
        magic = found[1].decode()
        return (
            f"Colab's export turned the cell under {magic} into comments. "
            f"If the bot needs that cell, delete its {magic} line and export the notebook again."
        )
    if _WRITTEN_TO_A_FILE.search(source):
        return "A cell under %%writefile is not run. Submit the file that it writes."
    return ""


def _parse_past_typed_lines(source: bytes, filename: str) -> ast.Module:
    """Change only lines that Python refuses, since one in a string may look the same."""
    while True:
        try:
            return ast.parse(source, filename)
        except SyntaxError as error:
            lines = source.removeprefix(codecs.BOM_UTF8).splitlines()
            index = (error.lineno or 0) - 1
            typed = _TYPED.match(lines[index]) if 0 <= index < len(lines) else None
            if not typed:
                raise
        last = index
        while lines[last].endswith(b"\\") and last + 1 < len(lines):
            last += 1
        plain = typed["indent"] + (typed["target"] or b"") + (typed["code"] or b"[]")
        lines[index : last + 1] = [plain] + [b""] * (last - index)
        source = b"\n".join(lines)


class _WithoutMagics(ast.NodeTransformer):
    """Replaces each call on `get_ipython()` with the code that it wraps, or else with `[]`."""

    def __init__(self, filename: str) -> None:
        self._filename = filename

    def visit_Expr(self, node: ast.Expr) -> ast.AST | list[ast.stmt]:
        return self._wrapped_code(node.value) or self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        if not _is_magic(node):
            return self.generic_visit(node)
        match self._wrapped_code(node):
            case [ast.Expr(value)]:
                return value
        # As from a shell command that printed no lines.
        return ast.copy_location(ast.List([], ast.Load()), node)

    def visit_Try(self, node: ast.Try) -> ast.AST:
        if not any(map(_catches_name_error, node.handlers)):
            return self.generic_visit(node)
        # Its author has said what should happen outside a notebook.
        body, node.body = node.body, []
        self.generic_visit(node)
        node.body = body
        return node

    def _wrapped_code(self, call: ast.expr) -> list[ast.stmt]:
        """Parse the code under `%time` or the like. It all counts as being on the call's line."""
        match call:
            case ast.Call(args=[ast.Constant(magic), *_, ast.Constant(str(code))]) if (
                _is_magic(call) and magic in _WRAPPERS
            ):
                try:
                    cell = parse(textwrap.dedent(code).encode(), "<cell>")
                except SyntaxError as error:
                    where = (self._filename, call.lineno, None, error.text)
                    raise SyntaxError(error.msg, where) from None
                for node in ast.walk(cell):
                    ast.copy_location(node, call)
                return cell.body
        return []


def _is_magic(node: ast.expr) -> bool:
    match node:
        case ast.Call(func=ast.Attribute(ast.Call(func=ast.Name("get_ipython")), method)):
            return method in _METHODS
    return False


def _catches_name_error(handler: ast.ExceptHandler) -> bool:
    caught = ast.unparse(handler.type) if handler.type else "BaseException"
    return bool(re.search(r"\b(NameError|Exception|BaseException)\b", caught))
