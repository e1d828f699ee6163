SELECT case_id, dimension, value FROM cases JOIN helper.tag_values USING (slices)
