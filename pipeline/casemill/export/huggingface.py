"""A Hugging Face dataset folder. Parquet with a fixed schema, because inference from JSON changes values."""

from collections.abc import Callable
from contextlib import ExitStack

import polars as pl

from casemill.export.bundle import Bundle
from casemill.store.documents import to_yaml
from casemill.store.tables import table_writer
from casemill_schemas.case import JSON_FIELDS


def write(bundle: Bundle) -> str:
    writers: dict[str, Callable[[pl.DataFrame], None]] = {}
    with ExitStack() as stack:
        for part in bundle.parts():
            for (split,), cases in part.partition_by("split", as_dict=True).items():
                if split not in writers:
                    writers[split] = stack.enter_context(
                        table_writer(bundle.folder / f"data/{split}.parquet", part.schema)
                    )
                writers[split](cases)
    data_files = [{"split": split, "path": f"data/{split}.parquet"} for split in sorted(writers)]
    header = {"pretty_name": bundle.name, "configs": [{"config_name": "default", "data_files": data_files}]}
    (bundle.folder / "README.md").write_text(f"---\n{to_yaml(header)}---\n\n", "utf-8")
    bundle.limits["Criteria, tools and fixtures are data here, and nothing runs them"] = bundle.count
    return f"Load it with `datasets.load_dataset(FOLDER)`. These columns are JSON text: {', '.join(JSON_FIELDS)}."
