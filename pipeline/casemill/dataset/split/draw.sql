-- A first, stratified draw of whole groups. Reads placed(group_id, split, source, risk, slices) and $share.

CREATE TABLE drawn AS
WITH groups AS (
    SELECT group_id, min(split) AS pinned, min(source) || '/' || coalesce(min(risk), '') AS stratum
    FROM placed
    GROUP BY group_id
),
-- Groups queue by a hash of their name, so a new group moves the end of the queue by one place at most.
queued AS (
    SELECT
        *,
        row_number() OVER (PARTITION BY stratum, pinned ORDER BY md5(group_id), group_id) AS place,
        round($share * count(*) OVER in_stratum) - count(*) FILTER (pinned = 'holdout') OVER in_stratum AS vacancies
    FROM groups
    WINDOW in_stratum AS (PARTITION BY stratum)
)
SELECT
    group_id,
    pinned IS NULL AS movable,
    coalesce(pinned = 'holdout', place <= vacancies) AS in_holdout,
    -- Balancing tries the groups at the end of the queue first.
    (row_number() OVER (ORDER BY abs(place - vacancies - 0.5), md5(group_id), group_id) - 1)::INTEGER AS number
FROM queued
