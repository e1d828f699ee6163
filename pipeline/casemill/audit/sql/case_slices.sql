-- A case with no value in a dimension counts there as `unknown`.
SELECT case_id, split_part(slice, ':', 1) AS dimension, slice[strpos(slice, ':') + 1:] AS value
FROM (SELECT case_id, unnest(slices) AS slice FROM cases)
UNION ALL
SELECT case_id, dimension, value
FROM cases, (SELECT dimension, value FROM helper.slice_counts WHERE value = 'unknown')
WHERE len([slice FOR slice IN slices IF starts_with(slice, dimension || ':')]) = 0
