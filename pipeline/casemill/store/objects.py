"""The objects in DVC's cache and remotes, each named by its MD5."""

import shutil
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, NamedTuple

import orjson

from casemill.store.errors import CasemillError
from casemill.store.workspace import Workspace

FOLDER_SUFFIX = ".dir"
_EMPTY_FILE = "d41d8cd98f00b204e9800998ecf8427e"


@dataclass(frozen=True, eq=False)
class Store:
    remote: str | None
    _database: Any

    def __str__(self) -> str:
        return f"the DVC remote {self.remote}" if self.remote else "the DVC cache"

    @property
    def folder(self) -> Path | None:
        """Where it lies, if that is on this machine."""
        return Path(self._database.path) if self._database.fs.protocol == "local" else None

    def names(self) -> set[str]:
        # DVC lists an unmounted folder as empty.
        if self.remote and self.folder and not self.folder.parents[1].is_dir():
            raise CasemillError(f"Cannot reach {self}: {self.folder.parents[1]} is missing. Mount or create it.")
        with self._reached():
            return {name for name in self._database.all() if len(name.removesuffix(FOLDER_SUFFIX)) == 32}

    def has(self, name: str) -> bool:
        with self._reached():
            return self._database.fs.exists(self._database.oid_to_path(name))

    @contextmanager
    def open(self, name: str) -> Iterator[IO[bytes]]:
        with self._reached(), self._database.fs.open(self._database.oid_to_path(name), "rb") as file:
            yield file

    def download(self, name: str, path: Path) -> None:
        with self.open(name) as source, path.open("wb") as target:
            shutil.copyfileobj(source, target, 1 << 20)

    def members(self, name: str) -> dict[str, str]:
        """A folder object's files: the path of each, and its object."""
        with self.open(name) as file:
            try:
                return {each["relpath"]: each["md5"] for each in orjson.loads(file.read())}
            except (ValueError, KeyError, TypeError):
                return {}

    def delete(self, names: Collection[str]) -> None:
        # Folders go first: DVC takes a folder object as proof that its files are there.
        with self._reached():
            for name in sorted(names, key=lambda each: not each.endswith(FOLDER_SUFFIX)):
                self._database.fs.remove(self._database.oid_to_path(name))

    def delete_stubs(self, names: Iterable[str]) -> None:
        """A push to a folder that is killed can leave an empty file in an object's place, which stops the next."""
        paths = (Path(self._database.oid_to_path(name)) for name in names if self.folder and name != _EMPTY_FILE)
        for path in paths:
            if path.is_file() and not path.stat().st_size:
                path.unlink()

    @contextmanager
    def _reached(self) -> Iterator[None]:
        try:
            yield
        except CasemillError:
            raise
        except Exception as error:  # Each kind of remote has errors of its own.
            raise CasemillError(f"Cannot use {self}: {error}") from None


class Stores(NamedTuple):
    cache: Store
    remotes: list[Store]
    """The default one first."""


@contextmanager
def stores(workspace: Workspace) -> Iterator[Stores]:
    from dvc.repo import Repo

    try:
        repository = Repo(str(workspace.root))
        names = sorted(repository.config["remote"], key=lambda name: name != repository.config["core"].get("remote"))
        remotes = [Store(name, repository.cloud.get_remote_odb(name)) for name in names]
    except Exception as error:  # From DVC, its databases, or the plug-in of a remote.
        raise CasemillError(f"DVC cannot open this workspace or its remotes: {error}") from None
    with repository:
        yield Stores(Store(None, repository.cache.local), remotes)
