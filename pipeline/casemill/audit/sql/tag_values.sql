-- Cases have few distinct lists of slices. Here is each list as rows, with `unknown` in every dimension it leaves out.
-- Joins go by the list's hash, which is many times quicker than by the list.
WITH lists AS (SELECT hash(slices) AS tags, any_value(slices) AS slices FROM cases GROUP BY tags),
tagged AS (
    SELECT tags, split_part(slice, ':', 1) AS dimension, slice[strpos(slice, ':') + 1:] AS value
    FROM (SELECT tags, unnest(slices) AS slice FROM lists)
),
dimensions AS (
    SELECT unnest([
        'language', 'length', 'turns', 'topic', 'tool', 'answerable', 'permission', 'device', 'failure_layer',
        'user_group', 'risk', 'source', 'behaviour'
    ]) AS dimension
    UNION SELECT dimension FROM tagged
)
SELECT tags, dimension, coalesce(value, 'unknown') AS value
FROM lists CROSS JOIN dimensions LEFT JOIN tagged USING (tags, dimension)
