"""Groups of cases and of incidents, and their names."""

import hashlib

import numpy as np
import polars as pl

from casemill.dataset.dedupe.facts import curator_link, hashed
from casemill.dataset.dedupe.graph import components, group_within_splits
from casemill.dataset.dedupe.near import Corpus
from casemill.dataset.dedupe.sketch import SIGNATURE_SIZE, Sketches


def group_cases(
    cases: pl.DataFrame, texts: list[str], sketches: Sketches, ledger: pl.DataFrame, threshold: float
) -> pl.DataFrame:
    """The cases with their `group_id`, the `split` that binds their group if any, and `linked` where one must wait."""
    ledger = ledger.with_columns(
        links=pl.col("links").list.concat(hashed(ledger.select(pl.concat_list(curator_link("group_id"))).to_series()))
    )
    gone = ledger.join(cases, on=["case_id", "digest"], how="anti", maintain_order="left")
    old_signatures = np.frombuffer(b"".join(gone["signature"]), np.uint8).reshape(-1, SIGNATURE_SIZE)
    corpus, places = Corpus.of(
        texts,
        Sketches(np.append(sketches.digests, gone["digest"]), np.concatenate([sketches.signatures, old_signatures])),
    )
    traces = gone.select("case_id", "links", "split", released="split", released_group="group_id", gone=True)
    nodes = pl.concat([_with_history(cases, ledger), traces], how="diagonal").with_columns(text=places)
    nodes = group_within_splits(nodes, corpus, threshold).with_columns(
        split=pl.col("split").min().over("component"),
        group_id=pl.coalesce(pl.col("released_group").min(), pl.col("group_id").min()).over("component"),
    )
    named = _name_the_rest(nodes.filter(~pl.col("gone")), "case_id")
    return named.with_columns(links="own_links").select(*cases.columns, "linked")


def _with_history(cases: pl.DataFrame, ledger: pl.DataFrame) -> pl.DataFrame:
    """A released case keeps its split, and every tie that it ever had."""
    earlier = ledger.group_by("case_id").agg(
        earlier_links=pl.col("links").explode(), earlier_digests="digest", released_group=pl.col("group_id").min()
    )
    has_new_links = pl.col("links").list.set_difference("earlier_links").list.len() > 0
    return cases.join(earlier, on="case_id", how="left", maintain_order="left").with_columns(
        own_links="links",
        links=pl.col("links").list.concat(pl.col("earlier_links").fill_null([])),
        split=pl.coalesce("released", "split"),
        gone=False,
        edited=has_new_links | ~pl.col("earlier_digests").list.contains(pl.col("digest")),
    )


def group_incidents(
    incidents: pl.DataFrame, texts: list[str], sketches: Sketches, case_groups: pl.DataFrame, threshold: float
) -> pl.DataFrame:
    """An incident takes the group of its case, else that of a related incident's case. It never joins two groups."""
    corpus, places = Corpus.of(texts, sketches)
    nodes = incidents.with_columns(text=places)
    nodes = nodes.with_columns(component=components(nodes, corpus.families(threshold)))
    nodes = nodes.join(case_groups, left_on="incident_id", right_on="case_id", how="left")
    nodes = nodes.with_columns(pl.col("group_id").fill_null(pl.col("group_id").min().over("component")))
    return _name_the_rest(nodes, "incident_id").select("incident_id", "group_id").sort("incident_id")


def _name_the_rest(nodes: pl.DataFrame, member: str) -> pl.DataFrame:
    """A group without a name is called after its oldest member, so that later ones leave the name alone."""
    unnamed = nodes.filter(pl.col("group_id").is_null()).select("component", "occurred_at", member)
    founders = unnamed.sort("occurred_at", member).unique("component", keep="first")
    taken = set(nodes["group_id"].drop_nulls().unique())
    names = founders.select(
        "component", name=pl.Series([_name(each, taken) for each in founders[member]], dtype=pl.String)
    )
    return nodes.join(names, on="component", how="left").with_columns(pl.col("group_id").fill_null(pl.col("name")))


def _name(founder: str, taken: set[str]) -> str:
    name = f"g-{hashlib.sha256(founder.encode()).hexdigest()[:14]}"
    return _name(name, taken) if name in taken else name
