-- The slice shares of recent incidents against the dataset's. Incidents without a time count as recent.
WITH dated AS (SELECT slices, try_cast(occurred_at AS TIMESTAMPTZ) AS moment FROM incidents),
recent AS (
    SELECT slices FROM dated
    QUALIFY moment IS NULL OR moment > max(moment) OVER () - to_days((SELECT recent_days FROM audit_settings))
),
seen AS (
    SELECT split_part(slice, ':', 1) AS dimension, slice[strpos(slice, ':') + 1:] AS value, count(*) AS incidents
    FROM (SELECT unnest(slices) AS slice FROM recent)
    -- These say how a record was reviewed or where it came from, not what users do.
    WHERE dimension NOT IN ('source', 'risk', 'behaviour', 'failure_layer')
    GROUP BY ALL
),
shares AS (
    SELECT
        dimension,
        value,
        coalesce(incidents, 0) AS incidents,
        coalesce(cases, 0) AS cases,
        coalesce(incidents, 0) / (SELECT count(*) FROM recent) AS incident_share,
        coalesce(cases / (SELECT sum(cases) FROM slice_counts WHERE dimension = 'source'), 0) AS case_share
    FROM seen FULL JOIN slice_counts USING (dimension, value)
    WHERE dimension IN (SELECT dimension FROM seen) AND value <> 'unknown'
)
SELECT
    dimension, value, incidents, cases,
    round(incident_share, 4) AS incident_share,
    round(case_share, 4) AS case_share,
    round(shares.incident_share - shares.case_share, 4) AS difference,
    cases = 0 AS never_seen
FROM shares
ORDER BY never_seen DESC, abs(difference) DESC, dimension, value
