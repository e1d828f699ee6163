-- The day that the stored report counts ages from, so that it does not depend on the clock.
SELECT max(try_cast(stamp AS TIMESTAMPTZ))::DATE AS as_of
FROM (
    SELECT unnest([occurred_at, reviewed_at]) AS stamp FROM provenance
    UNION ALL SELECT occurred_at FROM helper.incident_records
)
