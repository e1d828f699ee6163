import random

import polars as pl

from casemill.dataset.freeze import placed_cases
from casemill.store.tables import read_table


def test_cases_come_out_the_same_however_the_candidates_lie(built_sample, tmp_path):
    candidates = read_table(built_sample / "data/build/validate/candidates.parquet")
    placements = read_table(built_sample / "data/build/split/placements.parquet")
    order = random.Random(1).sample(range(candidates.height), candidates.height)
    candidates[order].write_parquet(tmp_path / "scattered.parquet", row_group_size=2)

    placed = pl.concat(placed_cases(tmp_path / "scattered.parquet", placements, tmp_path))

    frozen = read_table(built_sample / "data/dataset/cases.parquet")
    assert placed.select(frozen.columns).equals(frozen)
    assert frozen["case_id"].to_list() == sorted(placements["case_id"])
    assert len({path.name.partition("-")[0] for path in tmp_path.glob("*.arrow")}) > 1
