-- Cases have few distinct lists of slices, so what follows takes each list apart once.
SELECT DISTINCT slices FROM cases
