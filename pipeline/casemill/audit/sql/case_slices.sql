SELECT case_id, dimension, value FROM cases JOIN tag_values USING (slices)
