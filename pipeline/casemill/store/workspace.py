"""Where everything lies in a workspace."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from casemill.store.errors import CasemillError

if TYPE_CHECKING:
    from casemill_schemas.params import Params
    from casemill_schemas.spec import Spec
    from casemill_schemas.tools import Tools


@dataclass(frozen=True)
class Workspace:
    """Settings files are read once for each instance, so make a new one for each command."""

    root: Path

    @classmethod
    def find(cls, start: Path) -> Self:
        """The workspace that holds `start`."""
        start = start.resolve()
        for folder in (start, *start.parents):
            if (folder / "dvc.yaml").is_file() and (folder / "data").is_dir():
                return cls(folder)
        raise CasemillError(f"{start} is not in a casemill workspace. Make one with `casemill init DIR`.")

    @property
    def data(self) -> Path:
        return self.root / "data"

    @property
    def inbox(self) -> Path:
        return self.data / "inbox"

    @property
    def legacy(self) -> Path:
        return self.data / "legacy"

    @property
    def cases(self) -> Path:
        return self.data / "cases"

    @property
    def archive(self) -> Path:
        return self.data / "archive"

    @property
    def dataset(self) -> Path:
        return self.data / "dataset"

    @property
    def versions(self) -> Path:
        return self.data / "versions"

    @property
    def reports(self) -> Path:
        return self.data / "reports"

    @property
    def runs(self) -> Path:
        return self.data / "runs"

    @property
    def local(self) -> Path:
        """Caches, locks and scratch files of this clone. Neither git nor DVC sees them."""
        return self.root / ".casemill"

    @property
    def cache(self) -> Path:
        """Anything here can be deleted at any time, and purge and erase do so."""
        return self.local / "cache"

    @property
    def is_release(self) -> bool:
        """Whether a version's tag is checked out, whose pipeline rebuilds that version alone."""
        return b"casemill rebuild" in (self.root / "dvc.yaml").read_bytes()

    def table(self, stage: str, name: str) -> Path:
        return self.data / "build" / stage / f"{name}.parquet"

    def metrics(self, stage: str) -> Path:
        return self.data / "build" / f"{stage}.json"

    def built(self, path: Path) -> Path:
        """`path`, which a build must have written."""
        if not path.exists():
            raise CasemillError(f"{self.relative(path)} is missing. Run `casemill build` first.")
        return path

    def relative(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix()

    @cached_property
    def params(self) -> "Params":
        from casemill.store.documents import load
        from casemill_schemas.params import Params

        return load(self.root / "params.yaml", Params, "params.yaml")

    @cached_property
    def spec(self) -> "Spec":
        from casemill.store.documents import load
        from casemill_schemas.spec import Spec

        return load(self.data / "spec.yaml", Spec, "data/spec.yaml")

    @cached_property
    def tools(self) -> "Tools":
        from casemill.store.documents import load
        from casemill_schemas.tools import Tools

        return load(self.data / "tools.yaml", Tools, "data/tools.yaml")
