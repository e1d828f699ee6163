-- A million cases have few distinct profiles, so only the groups are counted case by case.
WITH profiles AS (
    SELECT hash(slices) AS tags, split, source, risk, smoke, count(*) AS size, list(hash(group_id)) AS group_hashes
    FROM cases
    GROUP BY ALL
)
SELECT
    dimension,
    value,
    sum(size)::BIGINT AS cases,
    coalesce(sum(size) FILTER (split = 'dev'), 0)::BIGINT AS dev,
    coalesce(sum(size) FILTER (split = 'holdout'), 0)::BIGINT AS holdout,
    coalesce(sum(size) FILTER (smoke), 0)::BIGINT AS smoke,
    coalesce(sum(size) FILTER (risk = 'low'), 0)::BIGINT AS low,
    coalesce(sum(size) FILTER (risk = 'medium'), 0)::BIGINT AS medium,
    coalesce(sum(size) FILTER (risk = 'high'), 0)::BIGINT AS high,
    coalesce(sum(size) FILTER (source = 'spec'), 0)::BIGINT AS spec,
    coalesce(sum(size) FILTER (source = 'expert'), 0)::BIGINT AS expert,
    coalesce(sum(size) FILTER (source = 'incident'), 0)::BIGINT AS incident,
    coalesce(sum(size) FILTER (source = 'synthetic'), 0)::BIGINT AS synthetic,
    coalesce(list_unique(flatten(list(group_hashes) FILTER (split = 'dev'))), 0)::BIGINT AS dev_groups,
    coalesce(list_unique(flatten(list(group_hashes) FILTER (split = 'holdout'))), 0)::BIGINT AS holdout_groups
FROM profiles JOIN helper.tag_values USING (tags)
GROUP BY dimension, value
