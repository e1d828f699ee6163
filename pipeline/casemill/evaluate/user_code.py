"""The user's own Python: an agent or sandbox tools."""

import hashlib
import importlib
import inspect
import sys
import traceback
from collections.abc import Iterable
from pathlib import Path
from types import ModuleType

from casemill.store.errors import CasemillError


def locate(name: str, root: Path) -> Path:
    """A file named from the current folder or from the workspace's."""
    for path in (Path(name), root / name):
        if path.is_file():
            return path.resolve()
    raise CasemillError(f"{name} is not a file.")


def load_module(name: str, root: Path) -> ModuleType:
    """A file may import its neighbours, and a module is also looked for in the current folder."""
    path = locate(name, root) if name.endswith(".py") else None
    sys.path[:0] = [str(folder) for folder in (path and path.parent, Path.cwd()) if folder]
    try:
        if path is None:
            return importlib.import_module(name)
        module = sys.modules[f"_user_{path.stem}"] = ModuleType(f"_user_{path.stem}")
        module.__file__ = str(path)
        exec(compile(path.read_bytes(), path, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        lines = [each.lineno for each in traceback.extract_tb(error.__traceback__) if each.filename == str(path)]
        where = f"{name}, line {lines[-1]}" if lines else name
        raise CasemillError(f"{where}: could not be imported: {type(error).__name__}: {error}") from None
    return module


def source_digest(code: object) -> str | None:
    """Of the file that defines `code`, and of the user's modules that this file imports, however indirectly."""
    found: dict[Path, ModuleType] = {}
    waiting = [code]
    while waiting:
        each = waiting.pop()
        module = each if isinstance(each, ModuleType) else inspect.getmodule(each)
        if module and (path := _own_file(module)) and path not in found:
            found[path] = module
            waiting += (value for value in vars(module).values() if isinstance(value, ModuleType) or callable(value))
    return files_digest(found)


def _own_file(module: ModuleType) -> Path | None:
    name, path = module.__name__.partition(".")[0], Path(vars(module).get("__file__") or "")
    is_library = name in (*sys.stdlib_module_names, "casemill", "casemill_schemas") or "site-packages" in path.parts
    return path if path.is_file() and not is_library else None


def files_digest(paths: Iterable[Path]) -> str | None:
    digests = sorted(hashlib.sha256(path.read_bytes()).digest() for path in paths)
    return hashlib.sha256(b"".join(digests)).hexdigest()[:12] if digests else None
