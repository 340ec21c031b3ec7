-- Schema version 1. `body` is the record and the only thing hashed. The other columns are views of it, so they
-- cannot disagree with it, and a later release can add a field without touching the chain.
CREATE TABLE audit (
    seq          INTEGER PRIMARY KEY,
    body         TEXT NOT NULL,
    hash         TEXT NOT NULL,
    time         INTEGER AS (json_extract(body, '$.time')),
    session      TEXT AS (json_extract(body, '$.session')),
    root_session TEXT AS (json_extract(body, '$.rootSession')),
    workspace    TEXT AS (json_extract(body, '$.workspace')),
    risk         TEXT AS (json_extract(body, '$.risk')),
    outcome      TEXT AS (json_extract(body, '$.outcome')),
    decided_by   TEXT AS (json_extract(body, '$.decidedBy'))
) STRICT;

CREATE INDEX audit_by_time ON audit (time);
CREATE INDEX audit_by_session ON audit (session);
CREATE INDEX audit_by_root_session ON audit (root_session);

CREATE TRIGGER audit_is_never_edited BEFORE UPDATE ON audit
BEGIN
    SELECT RAISE(ABORT, 'audit records cannot be changed');
END;

-- Dropping the oldest records leaves a chain that still verifies. The newest stays, as it carries the counter.
CREATE TRIGGER audit_shrinks_from_its_start BEFORE DELETE ON audit
WHEN OLD.seq > (SELECT min(seq) FROM audit) OR OLD.seq = (SELECT max(seq) FROM audit)
BEGIN
    SELECT RAISE(ABORT, 'only the oldest audit records can be removed');
END;

-- `body` is JSON: the authority, the state and the newest transition.
CREATE TABLE tasks (
    key       INTEGER PRIMARY KEY,
    workspace TEXT NOT NULL,
    task_id   TEXT NOT NULL,
    closed    INTEGER NOT NULL DEFAULT FALSE,
    body      TEXT NOT NULL
) STRICT;

CREATE UNIQUE INDEX open_tasks ON tasks (workspace, task_id) WHERE NOT closed;

-- Apart from `tasks`, which is read at every tool call.
CREATE TABLE baselines (
    task        INTEGER PRIMARY KEY REFERENCES tasks,
    fingerprint BLOB NOT NULL
) STRICT;

CREATE TABLE evidence (
    seq       INTEGER PRIMARY KEY,
    workspace TEXT NOT NULL,
    task      INTEGER REFERENCES tasks,
    time      INTEGER NOT NULL,
    session   TEXT,
    type      TEXT NOT NULL,
    data      TEXT NOT NULL
) STRICT;

CREATE INDEX evidence_by_task ON evidence (task);
CREATE INDEX evidence_by_workspace ON evidence (workspace);
