"""`params.yaml`: one section for each stage that it steers."""

from typing import Self

from pydantic import model_validator

from casemill_schemas.base import SettingsFile
from casemill_schemas.params.dataset import CoverageParams, DedupeParams, SliceParams, SplitParams
from casemill_schemas.params.intake import IntakeParams
from casemill_schemas.params.scrub import ScrubParams, WorkerParams


class Params(SettingsFile):
    casemill_version: str
    """Kept by `casemill build`, so that an upgrade reruns every stage."""
    consent: bool | str | None = None
    """The basis on which incidents that state no consent may become cases."""
    intake: IntakeParams = IntakeParams()
    scrub: ScrubParams = ScrubParams()
    workers: WorkerParams = WorkerParams()
    dedupe: DedupeParams = DedupeParams()
    slices: SliceParams = SliceParams()
    split: SplitParams = SplitParams()
    coverage: CoverageParams = CoverageParams()

    @model_validator(mode="after")
    def _one_list_of_kept_metadata(self) -> Self:
        if self.scrub.metadata not in ([], self.intake.metadata):
            raise ValueError("scrub.metadata: list the metadata to keep under intake.metadata")
        self.scrub = self.scrub.model_copy(update={"metadata": self.intake.metadata})
        for keys in self.slices.metadata.values():
            if dropped := [key for key in keys if not self.scrub.keeps(key)]:
                raise ValueError(f"slices.metadata reads {dropped[0]}, which is not kept; add it to intake.metadata")
        return self
