-- How many cases each group has in each slice. The empty slice stands for the whole dataset.

WITH profiles AS (
    SELECT number, slices, risk IS NOT DISTINCT FROM 'high' AS is_high, count(*) AS cases
    FROM placed JOIN drawn USING (group_id)
    GROUP BY ALL
),
tag_sets AS (
    SELECT DISTINCT slices, [split_part(slice, ':', 1) FOR slice IN slices] AS tagged FROM profiles
),
dimensions AS (
    SELECT coalesce(list(DISTINCT dimension), []) AS names FROM (SELECT unnest(tagged) AS dimension FROM tag_sets)
),
expanded AS (
    SELECT slices, unnest([''] || slices || [name || ':unknown' FOR name IN names IF name NOT IN tagged]) AS slice
    FROM tag_sets, dimensions
),
numbered AS (
    SELECT *, (dense_rank() OVER (ORDER BY slice) - 1)::INTEGER AS slice_number FROM expanded
)
SELECT
    number,
    slice_number,
    sum(cases)::INTEGER AS cases,
    -- The smoke set comes from dev, and needs one of these in each slice.
    bool_or(starts_with(slice, 'behaviour:') OR is_high) AND NOT ends_with(any_value(slice), ':unknown') AS for_smoke
FROM profiles JOIN numbered USING (slices)
GROUP BY number, slice_number
