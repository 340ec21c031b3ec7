-- `body` is JSON: the candidate and its decision. A domain's sequence counts from 1 with no gaps, so its ring is a
-- range of rows and needs no table.
CREATE TABLE bindings (
    domain      TEXT NOT NULL,
    sequence    INTEGER NOT NULL,
    path        TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    body        TEXT NOT NULL,
    PRIMARY KEY (domain, sequence)
) STRICT;

CREATE INDEX bindings_by_candidate ON bindings (domain, path, fingerprint, sequence);

-- The workspace as a task handed it over for review, in the form of its baseline.
CREATE TABLE submissions (
    task        INTEGER PRIMARY KEY REFERENCES tasks,
    fingerprint BLOB NOT NULL
) STRICT;
