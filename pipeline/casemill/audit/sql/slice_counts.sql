SELECT
    dimension,
    value,
    count(*) AS cases,
    count(DISTINCT group_id) AS groups,
    count(DISTINCT group_id) FILTER (split = 'dev') AS dev_groups,
    count(*) FILTER (split = 'dev') AS dev,
    count(*) FILTER (split = 'holdout') AS holdout,
    count(*) FILTER (smoke) AS smoke,
    count(*) FILTER (risk = 'low') AS low,
    count(*) FILTER (risk = 'medium') AS medium,
    count(*) FILTER (risk = 'high') AS high,
    count(*) FILTER (source = 'spec') AS spec,
    count(*) FILTER (source = 'expert') AS expert,
    count(*) FILTER (source = 'incident') AS incident,
    count(*) FILTER (source = 'synthetic') AS synthetic
FROM cases JOIN tag_values USING (slices)
GROUP BY dimension, value
