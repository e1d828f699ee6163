-- From `lines` of JSON to the columns of a case, row for row. JSON gets its keys in order, as store.canonical has them.
WITH parsed AS (
    SELECT *, sample_of(text) AS sample FROM lines
), listed AS (
    SELECT *,
        CASE
            WHEN few_shot != '' AND len(sample.input) > 0
                THEN sample.input[:-2] || sample_of(few_shot).input || sample.input[-1:]
            WHEN sample.input IS NOT NULL THEN sample.input
            WHEN try(json_type(text, '$.input')) = 'VARCHAR' THEN [{
                role: text_role, content: text -> '$.input', name: NULL,
                tool_calls: NULL, tool_call_id: NULL, function_call: NULL
            }]
        END AS chat,
        CASE WHEN prefix(sample.ideal, '"') THEN [unquoted(sample.ideal)]
             WHEN prefix(sample.ideal, '[') THEN from_json(sample.ideal, '["VARCHAR"]') END AS ideals
    FROM parsed
), worded AS (
    SELECT *,
        [place FOR m, place IN chat IF m.role = 'user' AND m.content IS NOT NULL] AS user_turns,
        [concat(
            '{"content":', coalesce(m.content, 'null'),
            ',"function_call":' || json_normalize(m.function_call),
            ',"name":' || m.name,
            ',"role":"', CASE m.role WHEN 'function' THEN 'tool' ELSE m.role END, '"',
            ',"tool_call_id":' || m.tool_call_id,
            ',"tool_calls":' || json_normalize(m.tool_calls),
            '}'
        ) FOR m IN chat] AS spelt,
        list_max([CASE
            WHEN NOT coalesce(m.role IN ('system', 'user', 'assistant', 'developer', 'tool', 'function'), false) THEN 3
            WHEN NOT coalesce(prefix(m.content, '"'), m.role = 'assistant') THEN 2
            WHEN NOT prefix(m.tool_calls, '[{') AND m.tool_calls != '[]' THEN 2
            WHEN m.role IN ('tool', 'function') OR m.tool_calls != '[]' OR m.function_call IS NOT NULL THEN 1
            ELSE 0 END FOR m IN chat]) AS oddity,
        CASE WHEN len(ideals) = 1 THEN ideals[1] ELSE array_to_string(ideals, e'\n') END AS answer
    FROM listed
)
SELECT
    coalesce(unquoted(chat[coalesce(user_turns[-1], -1)].content), '') AS goal,
    -- NULL stands for the goal.
    CASE WHEN len(user_turns) > 1
        THEN array_to_string([unquoted(chat[place].content) FOR place IN user_turns], e'\n') END AS asked,
    len(user_turns) AS turns,
    concat('[', array_to_string(spelt, ','), ']') AS messages,
    coalesce(criteria, concat(
        before_ideal,
        CASE WHEN grader = 'JsonValidator' OR sample.ideal = '[]' THEN ''
             WHEN prefix(sample.ideal, '"') THEN concat('"ideal":[', sample.ideal, '],')
             ELSE concat('"ideal":', sample.ideal, ',') END,
        after_ideal
    )) AS success_criteria,
    CASE
        WHEN text IS NULL THEN 'it is not UTF-8 text; save the file as UTF-8'
        WHEN oddity IS NULL THEN CASE try(json_type(text))
            WHEN 'OBJECT' THEN 'it has no `input` that is a text or a list of messages'
            ELSE 'it is not a JSON object on one line' END
        WHEN oddity = 3 THEN 'a message has no role, or an unknown one'
        WHEN oddity = 2 THEN 'the content of a message is not text, or its tool calls are no list'
        WHEN few_shot != '' AND sample.input IS NULL THEN 'few-shot rows need a list of messages as `input`'
        WHEN criteria IS NOT NULL OR grader = 'JsonValidator' THEN NULL
        WHEN sample.ideal IS NULL THEN 'it has no `ideal`'
        WHEN NOT prefix(sample.ideal, '"') AND sample.ideal != '[]' AND NOT (
            prefix(sample.ideal, '[') AND list_distinct(json_type(sample.ideal, '$[*]')) = ['VARCHAR']
        ) THEN 'its ideal is not text, on which the old grader raised an error; put it in quotes'
        WHEN sample.ideal = '[]' AND grader IN ('FuzzyMatch', 'Translate')
            THEN 'its list of ideals is empty, on which the old grader raised an error'
        WHEN grader = 'JsonMatch' AND NOT list_bool_and([json_valid(ideal) FOR ideal IN ideals])
            THEN 'its ideal is not JSON, on which the old grader raised an error'
    END AS problem,
    CASE
        WHEN oddity = 1 OR prefix(coalesce(sample.tools, sample.functions), '[{') THEN 'tools'
        WHEN prefix(coalesce(sample.seed_data, sample.initial_state, sample.state), '{"') THEN 'state'
        WHEN sample.permissions IS NOT NULL THEN 'permission'
    END AS triage,
    CASE WHEN grader != 'Translate' THEN answer END AS answer,
    CASE
        WHEN criteria IS NOT NULL THEN CASE
            WHEN regexp_matches(criteria, '"ideal":\[""\][^{]*"operation":"i?like"') THEN 'empty' END
        WHEN grader = 'JsonValidator' THEN 'any_json'
        WHEN len(ideals) = 0 THEN 'impossible'
        WHEN grader IN ('Match', 'Includes') THEN CASE
            WHEN list_contains(ideals, '') THEN 'empty'
            WHEN NOT regexp_matches(answer, '(?m)^(?:[-+]?[\d.,]*\d|[A-Za-z]{1,2}|[[:punct:] ])$') THEN NULL
            WHEN regexp_matches(answer, '(?m)^[-+]?[\d.,]*\d$') THEN 'number'
            ELSE 'short' END
        WHEN grader = 'FuzzyMatch' THEN CASE
            WHEN regexp_full_match(answer, '(?i)(?:[[:punct:]\s]|\b(?:a|an|the)\b)*') THEN 'impossible'
            ELSE 'fragment' END
        WHEN grader = 'JsonMatch' AND list_bool_and([
            list_contains(try(json_type(ideal, '$..*')), 'NULL') FOR ideal IN ideals
        ]) THEN 'impossible'
    END AS weakness
FROM worded
