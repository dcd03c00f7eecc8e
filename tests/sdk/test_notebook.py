"""What runs of a script that was exported from a notebook."""

import textwrap

import pytest

from arena_sdk._runtime import notebook

# Each sets `x` to 1, if just the right lines run.
SCRIPTS = {
    "magics": "get_ipython().run_line_magic('matplotlib', 'inline')\nx = 1",
    "a shell command's output": "x = len(get_ipython().getoutput('echo a')) + 1",
    "a timed cell": r"get_ipython().run_cell_magic('time', '', 'y = 0\nx = y + 1\n')",
    "a timed line": "get_ipython().run_line_magic('time', 'x = 1')",
    "a timed value": "x = get_ipython().run_line_magic('time', '3 - 2')",
    "magics in a cell": r"get_ipython().run_cell_magic('capture', 'out', '!ls\n%time x = 1')",
    "an empty cell": "x = 1\nif x:\n    get_ipython().run_cell_magic('time', '', '# later')",
    "a cell that is no Python": "x = 1\nget_ipython().run_cell_magic('bash', '', 'x=2')",
    "a benchmark": "x = 1\nget_ipython().run_cell_magic('timeit', '', 'x = 2')",
    "in a function": """
        def f(y):
            get_ipython().run_line_magic('time', 'z = y')
            return z
        x = f(1)
    """,
    "a test for a notebook": """
        try:
            get_ipython().run_line_magic('matplotlib', 'inline')
            x = 2
        except NameError:
            get_ipython().system('ls')
            x = 1
    """,
    "Colab's shell commands": """
        !pip install -q numpy \\
            pandas
        if True:
            !echo it's (here
        files = !ls
        x = len(files) + 1
    """,
    "as saved on Windows": "\ufeff%%writefile bot.py\r\n!dir\r\nx = 1\r\n",
    "lines that only look like them": '!ls\nx = (5\n%len("""\n!ls"""))',
}


@pytest.mark.parametrize("kind", SCRIPTS)
def test_only_the_python_in_it_runs(kind):
    source, names = textwrap.dedent(SCRIPTS[kind]).encode(), {}
    exec(compile(notebook.parse(source, "bot.py"), "bot.py", "exec"), names)
    assert (names["x"], notebook.may_be_exported(source)) == (1, True)


@pytest.mark.parametrize("code", ["1 / 0", "1 +"])
@pytest.mark.parametrize("form", ["{}", r"get_ipython().run_cell_magic('time', '', '\n{}')"])
def test_an_error_has_the_number_of_its_line_in_the_file(form, code):
    source = f"!pip install \\\n  numpy\n{form.format(code)}".encode()
    with pytest.raises((ZeroDivisionError, SyntaxError)) as raised:
        exec(compile(notebook.parse(source, "bot.py"), "bot.py", "exec"), {})
    assert getattr(raised.value, "lineno", raised.traceback[-1].lineno + 1) == 3
