"""Fingerprints of source code, which stay the same after renaming and reformatting.

copydetect turns a file into tokens with the names taken out, and fingerprints each run of them.
"""

import ast
import importlib.util
import warnings
from collections.abc import Sequence

# In characters, of which a name has one.
_RUN_LENGTH = 25
# copydetect does not take the names out of these.
_KEEP_THEIR_NAMES = (".go", ".js", ".mjs", ".cjs", ".ts")


def can_compare_similar() -> bool:
    return importlib.util.find_spec("copydetect") is not None


def fingerprints_of(sources: Sequence[tuple[str, str]]) -> frozenset[int]:
    """Fingerprint source files, each given as its extension and its text."""
    if not can_compare_similar():
        return frozenset()
    from copydetect.utils import filter_code, hashed_kgrams

    fingerprints: set[int] = set()
    for extension, text in sources:
        filename = f"a{extension}"
        if extension == ".py":
            text = _reformatted(text)
        elif extension in _KEEP_THEIR_NAMES:
            text = _with_one_name(text, filename)
        tokens, _ = filter_code(text, filename)
        fingerprints.update(hashed_kgrams(tokens, _RUN_LENGTH).tolist())
    return frozenset(fingerprints)


def _with_one_name(text: str, filename: str) -> str:
    """Give all variables and functions the same name."""
    from pygments.lexers import get_lexer_for_filename
    from pygments.token import Name

    tokens = get_lexer_for_filename(filename).get_tokens(text)
    return "".join("v" if kind is Name.Other else word for kind, word in tokens)


class _WithoutDecoration(ast.NodeTransformer):
    """A transformer that takes out what can be added or dropped without any thought."""

    def visit_Expr(self, node: ast.Expr) -> ast.AST | None:
        return None if isinstance(node.value, ast.Constant) else self.generic_visit(node)

    def visit_Import(self, node: ast.AST) -> None:
        return None

    visit_ImportFrom = visit_Import

    def visit_arg(self, node: ast.arg) -> ast.AST:
        return ast.arg(node.arg)

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        node.returns = None
        return self.generic_visit(node)


def _reformatted(source: str) -> str:
    """Python in one layout, with one kind of quotes and no spare brackets."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.unparse(_WithoutDecoration().visit(ast.parse(source)))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return source
