-- The built-in dimensions, and any other that a case or a target names.
SELECT unnest([
    'language', 'length', 'turns', 'topic', 'tool', 'answerable', 'permission', 'device', 'failure_layer',
    'user_group', 'risk', 'source', 'behaviour'
]) AS dimension
UNION SELECT split_part(unnest(slices), ':', 1) FROM helper.tag_sets
UNION SELECT dimension FROM helper.wanted_slices
