-- Cases in each two slices of different dimensions, in both orders. A combination with no case has no row.
WITH profiles AS (SELECT hash(slices) AS tags, split, source, count(*) AS size FROM cases GROUP BY ALL)
SELECT
    a.dimension AS dimension_a,
    a.value AS value_a,
    b.dimension AS dimension_b,
    b.value AS value_b,
    sum(size)::BIGINT AS cases,
    coalesce(sum(size) FILTER (split = 'dev'), 0)::BIGINT AS dev,
    coalesce(sum(size) FILTER (split = 'holdout'), 0)::BIGINT AS holdout,
    coalesce(sum(size) FILTER (source = 'spec'), 0)::BIGINT AS spec,
    coalesce(sum(size) FILTER (source = 'expert'), 0)::BIGINT AS expert,
    coalesce(sum(size) FILTER (source = 'incident'), 0)::BIGINT AS incident,
    coalesce(sum(size) FILTER (source = 'synthetic'), 0)::BIGINT AS synthetic
FROM profiles JOIN helper.tag_values AS a USING (tags) JOIN helper.tag_values AS b USING (tags)
WHERE a.dimension <> b.dimension
GROUP BY ALL
