-- Paths are blobs, in the platform's own encoding. Times are milliseconds since the Unix epoch. A body is postcard.
PRAGMA application_id = 0x57524e53;
PRAGMA user_version = 1;

-- Each content once, by its id. A large object of git's is a file in `large/` instead.
CREATE TABLE contents (id BLOB PRIMARY KEY, bytes BLOB NOT NULL) STRICT;
-- The contents that are a pack of git's and its index. What a pack holds need not be in `contents`.
CREATE TABLE packs (pack BLOB PRIMARY KEY, pack_index BLOB NOT NULL) STRICT;

-- `version` changes with each write, so that a process can tell whether its copy of the tree is current.
-- The two `expired` columns are of the newest change that has been removed.
CREATE TABLE workspaces (
  path BLOB PRIMARY KEY,
  used INTEGER NOT NULL,
  version INTEGER NOT NULL,
  refs BLOB,
  expired_number INTEGER NOT NULL DEFAULT 0,
  expired_time INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE TABLE listings (workspace BLOB NOT NULL, folder BLOB NOT NULL, body BLOB NOT NULL, UNIQUE (workspace, folder)) STRICT;

CREATE TABLE changes (
  number INTEGER PRIMARY KEY AUTOINCREMENT,
  workspace BLOB NOT NULL,
  time INTEGER NOT NULL,
  running INTEGER NOT NULL,
  body BLOB NOT NULL
) STRICT;
CREATE INDEX changes_running ON changes (workspace) WHERE running;
CREATE TABLE batches (seq INTEGER PRIMARY KEY, change INTEGER NOT NULL, body BLOB NOT NULL) STRICT;
CREATE INDEX batches_by_change ON batches (change);

-- One row: the limits that were last used, and when unused contents were last removed.
CREATE TABLE upkeep (limits BLOB, swept INTEGER NOT NULL) STRICT;
INSERT INTO upkeep VALUES (NULL, unixepoch() * 1000);
