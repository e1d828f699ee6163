-- Each list of slices as rows, with `unknown` in every dimension that it leaves out.
WITH tagged AS (
    SELECT slices, split_part(slice, ':', 1) AS dimension, slice[strpos(slice, ':') + 1:] AS value
    FROM (SELECT slices, unnest(slices) AS slice FROM helper.tag_sets)
)
SELECT slices, dimension, coalesce(value, 'unknown') AS value
FROM helper.tag_sets CROSS JOIN helper.dimensions LEFT JOIN tagged USING (slices, dimension)
