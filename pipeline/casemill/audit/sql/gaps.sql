-- What the dataset lacks, the most pressing first.
SELECT * EXCLUDE (urgency) FROM (
    SELECT
        dimension, value, coalesce(coverage.cases, 0) AS cases, target, coalesce(shortfall, 0) AS shortfall,
        coalesce(recent_incidents, 0) AS recent_incidents,
        CASE
            WHEN dimension = 'behaviour' AND coverage.cases = 0 AND shortfall > 0 THEN 1
            WHEN shortfall > 0 THEN 2
            WHEN coalesce(coverage.cases, 0) = 0 AND target IS NULL THEN 3
            WHEN dev = 0 AND value <> 'unknown' AND (dimension = 'behaviour' OR high > 0) THEN 4
        END AS urgency,
        ['behaviour with no case', 'below its target', 'no case', 'only in the holdout'][urgency] AS gap
    FROM coverage FULL JOIN drift USING (dimension, value)
)
WHERE urgency IS NOT NULL
ORDER BY urgency, shortfall DESC, recent_incidents DESC, dimension, value
