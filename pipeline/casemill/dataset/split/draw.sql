-- A first, stratified draw of whole groups. Reads placed(group_id, split, smoke, source, risk, slices) and $share.

CREATE TABLE drawn AS
WITH groups AS (
    SELECT
        group_id,
        coalesce(min(split), CASE WHEN bool_or(smoke) THEN 'dev' END) AS pinned,  -- smoke runs use dev
        min(source) || '/' || coalesce(min(risk), '') AS stratum,
        md5(group_id) AS lot
    FROM placed
    GROUP BY group_id
),
-- Groups that a release or an author has put in the holdout take up its places first.
strata AS (
    SELECT stratum, round($share * count(*)) - count(*) FILTER (pinned = 'holdout') AS vacancies
    FROM groups
    GROUP BY stratum
),
-- Groups queue by a hash of their name, so a new group moves the others by one place at most.
queued AS (SELECT *, row_number() OVER (PARTITION BY stratum, pinned ORDER BY lot) AS place FROM groups)
SELECT
    group_id,
    pinned IS NULL AS movable,
    coalesce(pinned = 'holdout', place <= vacancies) AS in_holdout,
    -- Balancing goes by this number, and so moves first the groups that only just got in or just missed.
    (row_number() OVER (ORDER BY abs(place - vacancies - 0.5), lot) - 1)::INTEGER AS number
FROM queued JOIN strata USING (stratum)
