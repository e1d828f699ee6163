CREATE TABLE built (stamp TEXT, searchable INTEGER);

-- `rank` is the queue's order, in which the incidents of a group stand together.
CREATE TABLE incidents (
    rank INTEGER PRIMARY KEY,
    incident_id TEXT UNIQUE,
    position INTEGER,  -- its row in the validate stage's table
    group_id TEXT,
    group_start INTEGER,
    group_end INTEGER,
    status TEXT,
    reason TEXT,
    risk TEXT,
    asked TEXT,
    turns INTEGER,
    calls INTEGER,
    occurred_at TEXT,
    signals TEXT,  -- these three hold an item on each line
    slices TEXT,
    thin TEXT
);
CREATE INDEX incidents_by_status ON incidents (status, rank);
CREATE INDEX incidents_by_group ON incidents (group_id);
CREATE TABLE aliases (alias TEXT PRIMARY KEY, incident_id TEXT) WITHOUT ROWID;
CREATE TABLE annotations (incident_id TEXT, record TEXT);
CREATE INDEX annotations_by_incident ON annotations (incident_id);

-- By rank. Status and slices are tokens too, so that any mix of words and filters is one seek.
CREATE VIRTUAL TABLE finder USING fts5 (facets, words, tokenize = 'porter unicode61', columnsize = 0);
-- The empty slice counts all incidents.
CREATE TABLE tallies (status TEXT, slice TEXT, size INTEGER, PRIMARY KEY (status, slice)) WITHOUT ROWID;

CREATE TABLE held (case_id TEXT PRIMARY KEY, code TEXT, reason TEXT, eval TEXT, settled INTEGER DEFAULT 0) WITHOUT ROWID;
CREATE INDEX held_by_kind ON held (settled, code, eval, case_id);
-- What the build held after comparing cases with each other, which cannot be worked out for one incident.
CREATE TABLE compared (case_id TEXT PRIMARY KEY, code TEXT, reason TEXT) WITHOUT ROWID;
CREATE TABLE hold_tallies (code TEXT, eval TEXT, size INTEGER);
CREATE TABLE gaps (slice TEXT, cases INTEGER, target INTEGER, shortfall INTEGER);

-- Filled only in a searchable index.
CREATE TABLE cases (number INTEGER PRIMARY KEY, case_id TEXT, group_id TEXT, split TEXT, asked TEXT, tools TEXT);
CREATE INDEX cases_by_group ON cases (group_id);
CREATE VIRTUAL TABLE case_finder USING fts5 (words, content = '', columnsize = 0);

-- The files of data/cases as last seen, the decisions and rulings in them, and those that the statuses above reflect.
CREATE TABLE files (name TEXT PRIMARY KEY, stamp TEXT) WITHOUT ROWID;
CREATE TABLE filed (file TEXT, incident_id TEXT, record TEXT);  -- a ruling has no incident_id
CREATE INDEX filed_by_file ON filed (file);
CREATE INDEX filed_by_incident ON filed (incident_id);
CREATE TABLE applied (record TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE seen_by_build (record TEXT PRIMARY KEY) WITHOUT ROWID;
