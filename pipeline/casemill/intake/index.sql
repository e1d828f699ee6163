PRAGMA journal_mode = OFF;
PRAGMA temp_store = FILE;

CREATE TABLE parts (key, reader, session, aliases, is_chained, file, line, source, offset, size, user, time);
CREATE TABLE notes (target, kind, value, file, line);
CREATE TABLE mentions (key, target);
CREATE TABLE links (link, previous, key, PRIMARY KEY (link, previous, key)) WITHOUT ROWID;

-- Only the keys that belong to an incident of another id.
CREATE TABLE owners (key PRIMARY KEY, incident) WITHOUT ROWID;
CREATE TABLE targets (target PRIMARY KEY, incident) WITHOUT ROWID;
CREATE INDEX targets_by_incident ON targets (incident);

CREATE VIEW owned AS
SELECT coalesce(owners.incident, parts.key) AS incident, parts.*
FROM parts LEFT JOIN owners USING (key);
