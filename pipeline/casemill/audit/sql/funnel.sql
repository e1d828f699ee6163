-- One row: what became of the records. Each step is the one before it less what it loses.
WITH counts AS (
    SELECT
        (SELECT count(*) FROM helper.incident_outcomes) AS incidents,
        (SELECT count(*) FROM annotations) AS annotations,
        (SELECT count(*) FROM migration) AS old_evals,
        (SELECT count(*) FROM rejects) AS set_aside,
        (SELECT count(*) FROM helper.incident_outcomes WHERE status = 'pending') AS pending,
        (SELECT count(*) FROM helper.incident_outcomes WHERE status = 'rejected') AS rejected,
        (SELECT count(*) FROM held) AS held,
        (SELECT count(*) FROM duplicates) AS duplicates,
        (SELECT coalesce(max(size), 0) FROM (SELECT count(*) AS size FROM cases GROUP BY group_id)) AS largest_group,
        count(*) AS cases,
        count(DISTINCT group_id) AS groups,
        count(*) FILTER (split = 'dev') AS dev,
        count(*) FILTER (split = 'holdout') AS holdout,
        count(*) FILTER (source = 'synthetic') AS synthetic,
        count(*) FILTER (smoke) AS smoke
    FROM cases
)
SELECT
    *,
    cases + duplicates AS passed,
    passed + held AS proposed,
    proposed + pending + rejected AS readable,
    readable + set_aside AS records
FROM counts
