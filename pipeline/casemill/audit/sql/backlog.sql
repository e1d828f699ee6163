-- What waits for a person: incidents to review, by risk, and held cases, by the kind of hold.
SELECT 'pending' AS status, coalesce(risk || ' risk', 'not rated') AS kind, count(*) AS waiting
FROM incidents
WHERE status = 'pending'
GROUP BY ALL
UNION ALL
SELECT 'held', code, count(*) FROM held GROUP BY ALL
ORDER BY status DESC, waiting DESC, kind
