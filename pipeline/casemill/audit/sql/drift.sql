-- The slice shares of recent incidents against the dataset's. Incidents without a time count as recent.
WITH dated AS (
    SELECT tags.slices, try_cast(occurred_at AS TIMESTAMPTZ) AS moment
    FROM helper.incident_records JOIN helper.incident_tags AS tags USING (incident_id)
),
periods AS (
    SELECT slices, coalesce(moment > max(moment) OVER () - to_days(recent_days), true) AS is_recent
    FROM dated, helper.audit_settings
),
seen AS (
    SELECT
        split_part(slice, ':', 1) AS dimension,
        slice[strpos(slice, ':') + 1:] AS value,
        count(*) FILTER (is_recent) AS recent,
        count(*) FILTER (NOT is_recent) AS earlier
    FROM (SELECT unnest(slices) AS slice, is_recent FROM periods)
    -- These say how a record was reviewed or where it came from, not what users do.
    WHERE dimension NOT IN ('source', 'risk', 'behaviour', 'failure_layer')
    GROUP BY ALL
),
counts AS (
    SELECT dimension, value, coalesce(recent, 0) AS recent, coalesce(earlier, 0) AS earlier, coalesce(cases, 0) AS cases
    FROM seen FULL JOIN helper.slice_counts USING (dimension, value)
    WHERE dimension IN (SELECT dimension FROM seen WHERE recent > 0) AND value <> 'unknown'
),
totals AS (
    SELECT
        (SELECT count(*) FROM periods WHERE is_recent) AS all_recent,
        (SELECT greatest(sum(cases), 1) FROM helper.slice_counts WHERE dimension = 'source') AS all_cases
)
SELECT
    dimension, value, recent AS recent_incidents, earlier AS earlier_incidents, cases,
    round(recent / all_recent, 4) AS incident_share,
    round(cases / all_cases, 4) AS case_share,
    round(incident_share - case_share, 4) AS difference,
    cases = 0 AND earlier = 0 AS never_seen
FROM counts, totals
WHERE recent > 0 OR cases > 0
ORDER BY never_seen DESC, abs(difference) DESC, dimension, value
