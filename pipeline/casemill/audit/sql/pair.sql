-- Every combination of the values of the two dimensions in pair(first, second), those with no case included.
SELECT value_a, value_b, coalesce(COLUMNS(* EXCLUDE (dimension_a, value_a, dimension_b, value_b)), 0)
FROM (SELECT dimension AS dimension_a, value AS value_a FROM coverage, pair WHERE dimension = first)
CROSS JOIN (SELECT dimension AS dimension_b, value AS value_b FROM coverage, pair WHERE dimension = second)
LEFT JOIN (
    FROM coverage_pairs WHERE dimension_a = (SELECT first FROM pair) AND dimension_b = (SELECT second FROM pair)
) USING (dimension_a, value_a, dimension_b, value_b)
ORDER BY value_a = 'unknown', value_a, value_b = 'unknown', value_b
