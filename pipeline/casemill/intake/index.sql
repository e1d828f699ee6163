PRAGMA journal_mode = OFF;
PRAGMA temp_store = FILE;

CREATE TABLE parts (file, before, key, reader, session, user, time, aliases, size, stored);
CREATE TABLE notes (target, kind, value, file, line);
CREATE TABLE mentions (key, target);
CREATE TABLE links (link, previous, key, PRIMARY KEY (link, previous, key)) WITHOUT ROWID;

-- Only the keys that belong to an incident of another id.
CREATE TABLE owners (key PRIMARY KEY, incident) WITHOUT ROWID;
CREATE TABLE targets (target PRIMARY KEY, incident) WITHOUT ROWID;
CREATE INDEX targets_by_incident ON targets (incident);

CREATE VIEW owned AS
SELECT coalesce(owners.incident, parts.key) AS incident, parts.rowid AS part, key, reader, session, aliases
FROM parts LEFT JOIN owners USING (key);
