-- Every slice that has a case or is wanted.
WITH counted AS (
    SELECT dimension, value, coalesce(COLUMNS(* EXCLUDE (dimension, value, target, least)), 0), target, least
    FROM helper.slice_counts FULL JOIN (FROM helper.wanted_slices WHERE value <> '*') USING (dimension, value)
),
-- A target for `dimension:*` holds for each known value that has none of its own.
aimed AS (
    SELECT counted.* EXCLUDE (target, least), coalesce(counted.target, general.target, counted.least) AS target
    FROM counted LEFT JOIN helper.wanted_slices AS general
        ON general.dimension = counted.dimension AND general.value = '*' AND counted.value <> 'unknown'
)
SELECT
    *,
    greatest(target - cases, 0) AS shortfall,
    -- The sign test of `compare` needs six groups to get worse. With 7.91 expected, that happens four times in five.
    CASE WHEN dev_groups >= 6 THEN ceil(1000 * least(7.91 / dev_groups, 1)) / 1000 END AS detectable_drop
FROM aimed
ORDER BY dimension, value = 'unknown', cases DESC, value
