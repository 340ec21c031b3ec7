-- The newest record that was ever written. Without it, a chain whose end was cut off would look whole.
CREATE TABLE audit_head (
    one  INTEGER PRIMARY KEY CHECK (one = 1),
    seq  INTEGER NOT NULL,
    hash TEXT NOT NULL
) STRICT;

INSERT INTO audit_head SELECT 1, seq, hash FROM audit ORDER BY seq DESC LIMIT 1;

CREATE TRIGGER audit_head_follows AFTER INSERT ON audit
BEGIN
    INSERT INTO audit_head VALUES (1, NEW.seq, NEW.hash)
    ON CONFLICT DO UPDATE SET seq = excluded.seq, hash = excluded.hash WHERE excluded.seq > seq;
END;

-- What a search needs of the records up to `last`, a block to a row. It starts empty and is filled a block at a
-- time, whereas CREATE INDEX would keep every other writer out until it had read the whole audit.
CREATE TABLE audit_index (
    last INTEGER PRIMARY KEY,
    keys BLOB NOT NULL
) STRICT;
