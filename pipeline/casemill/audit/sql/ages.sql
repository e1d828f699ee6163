-- How old the events behind cases, their reviews, and the incidents that wait are.
WITH moments AS (
    SELECT 'sources' AS subject, occurred_at AS stamp FROM provenance
    UNION ALL SELECT 'reviews', reviewed_at FROM provenance
    UNION ALL SELECT 'backlog', occurred_at FROM incidents WHERE status = 'pending'
),
aged AS (
    SELECT subject, (SELECT as_of FROM helper.audit_day) - day AS days
    FROM (SELECT subject, try_cast(stamp AS TIMESTAMPTZ)::DATE AS day FROM moments)
)
SELECT
    subject,
    count(*) AS total,
    count(*) FILTER (days <= 30) AS within_30_days,
    count(*) FILTER (days BETWEEN 31 AND 90) AS within_90_days,
    count(*) FILTER (days BETWEEN 91 AND 365) AS within_a_year,
    count(*) FILTER (days > 365) AS older,
    count(*) FILTER (days IS NULL) AS undated,
    quantile_disc(days, 0.5) AS median_days,
    max(days) AS oldest_days
FROM aged
GROUP BY subject
ORDER BY subject DESC
