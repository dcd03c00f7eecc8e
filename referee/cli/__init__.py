"""The `arena` command. To start quickly, it loads a heavy module only when a command uses it."""

import importlib.util
import pkgutil
import sys

# With the show_ modules, these are loaded at the first use of a name in them.
_HEAVY = ("confirmation", "context", "debugged_bots", "output", "progress")

for _module in pkgutil.iter_modules(__path__):
    if _module.name in _HEAVY or _module.name.startswith("show_"):
        _spec = importlib.util.find_spec(f"{__name__}.{_module.name}")
        assert _spec
        assert _spec.loader
        _spec.loader = importlib.util.LazyLoader(_spec.loader)
        globals()[_module.name] = sys.modules[_spec.name] = importlib.util.module_from_spec(_spec)
        _spec.loader.exec_module(sys.modules[_spec.name])
