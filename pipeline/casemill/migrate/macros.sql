-- The keys of a row that the mapping reads, or NULL. Values typed JSON keep their spelling, and show their type.
CREATE MACRO sample_of(line) AS try(from_json(line, '{
    "input": [{"role": "VARCHAR", "content": "JSON", "name": "JSON",
               "tool_calls": "JSON", "tool_call_id": "JSON", "function_call": "JSON"}],
    "ideal": "JSON", "tools": "JSON", "functions": "JSON",
    "state": "JSON", "initial_state": "JSON", "seed_data": "JSON", "permissions": "JSON"
}'));

-- The text of a JSON string. Most have no escape, and need no parser. Bytes are cut faster than characters.
CREATE MACRO unquoted(value) AS
    CASE WHEN contains(value, '\') THEN value::JSON ->> '$' ELSE decode(encode(value::VARCHAR)[2:-2]) END;
