"""Import the modules in a bot's folder, any of which may have been exported from a notebook."""

import builtins
import sys
from importlib import machinery
from pathlib import Path
from types import CodeType

from arena_sdk._runtime import notebook


class OwnLoader(machinery.SourceFileLoader):
    def get_code(self, fullname: str) -> CodeType | None:
        source = self.get_data(self.path)
        if not notebook.may_be_exported(source):
            return super().get_code(fullname)
        # Any cached bytecode was made by plain Python, and has the notebook's calls in it.
        return compile(notebook.parse(source, self.path), self.path, "exec", dont_inherit=True)


def allow_notebook_exports(folder: Path) -> None:
    """Have `OwnLoader` import the source files under `folder`, and let them call `display`."""

    def finder_for(entry: str) -> machinery.FileFinder:
        path = Path(entry).absolute()
        # On its author's machine, the folder may hold a virtual environment.
        if not (path.is_relative_to(folder) and path.is_dir()) or "site-packages" in path.parts:
            raise ImportError("It is not one of the bot's own folders.")
        return machinery.FileFinder(
            entry,
            (machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES),
            (OwnLoader, machinery.SOURCE_SUFFIXES),
            (machinery.SourcelessFileLoader, machinery.BYTECODE_SUFFIXES),
        )

    sys.path_hooks.insert(0, finder_for)
    sys.path_importer_cache.pop(str(folder), None)
    vars(builtins).setdefault("display", notebook.display)
