-- Every combination of the values of two dimensions, those with no case included.
SELECT value_a, value_b, coalesce(COLUMNS(* EXCLUDE (dimension_a, value_a, dimension_b, value_b)), 0)
FROM (SELECT value AS value_a FROM coverage WHERE dimension = {first})
CROSS JOIN (SELECT value AS value_b FROM coverage WHERE dimension = {second})
LEFT JOIN (FROM coverage_pairs WHERE dimension_a = {first} AND dimension_b = {second}) USING (value_a, value_b)
ORDER BY value_a = 'unknown', value_a, value_b = 'unknown', value_b
