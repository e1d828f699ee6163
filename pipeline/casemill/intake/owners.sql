CREATE INDEX notes_by_target ON notes (target);

-- The traces of a session make one incident, which takes the id of the first. A session that several users share, or
-- that has more than 200 traces, is a label such as "default" and no conversation.
WITH traces AS MATERIALIZED (
    SELECT key, min(session) AS session, min(user) AS user, min(time) AS time
    FROM parts
    WHERE session IS NOT NULL
    GROUP BY key
),
conversations AS (
    SELECT session FROM traces GROUP BY session HAVING count(*) BETWEEN 2 AND 200 AND count(DISTINCT user) <= 1
)
INSERT INTO owners
SELECT key, first_value(key) OVER (PARTITION BY session ORDER BY time NULLS LAST, key)
FROM traces
WHERE session IN conversations;

-- A logged call that no other continues ends a conversation, and owns the calls that led to it.
CREATE TABLE steps AS SELECT DISTINCT link, previous FROM links WHERE previous != '';
CREATE INDEX steps_by_link ON steps (link);

WITH RECURSIVE
continued AS (SELECT key FROM links WHERE link IN (SELECT previous FROM steps)),
chains (incident, link) AS (
    SELECT key, previous FROM links WHERE previous != '' AND key NOT IN continued
    UNION
    SELECT incident, previous FROM chains JOIN steps USING (link)
),
claims AS (SELECT link, min(incident) AS incident FROM chains GROUP BY link)
INSERT OR IGNORE INTO owners
SELECT key, min(incident) FROM claims JOIN links USING (link) GROUP BY key;
