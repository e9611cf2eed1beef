CREATE TABLE IF NOT EXISTS queues (
    name TEXT PRIMARY KEY,
    state BLOB,
    token TEXT,  -- The holder's, from a lease's start until its commit.
    until REAL,  -- When the lease expires.
    tries INTEGER NOT NULL DEFAULT 0,
    due REAL,  -- When a worker should next lease it.
    expires REAL NOT NULL
);
CREATE INDEX IF NOT EXISTS queues_by_due ON queues (due) WHERE due IS NOT NULL;
CREATE INDEX IF NOT EXISTS queues_by_expiry ON queues (expires);

CREATE TABLE IF NOT EXISTS items (id INTEGER PRIMARY KEY, queue TEXT NOT NULL, item BLOB NOT NULL);
CREATE INDEX IF NOT EXISTS items_by_queue ON items (queue);

CREATE TABLE IF NOT EXISTS seen (id TEXT PRIMARY KEY, expires REAL NOT NULL) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS seen_by_expiry ON seen (expires);

CREATE TABLE IF NOT EXISTS log (id INTEGER PRIMARY KEY, queue TEXT NOT NULL, at REAL NOT NULL, line BLOB NOT NULL);
CREATE INDEX IF NOT EXISTS log_by_queue ON log (queue);

CREATE TABLE IF NOT EXISTS blobs (name TEXT PRIMARY KEY, value BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS slots (name TEXT PRIMARY KEY, free_at REAL NOT NULL);

-- The queues that hold a foreground item.
CREATE TABLE IF NOT EXISTS foreground (name TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS metadata (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

-- The store's time is the system time plus `skew`, which grows whenever the system clock steps back.
CREATE TABLE IF NOT EXISTS clock (id INTEGER PRIMARY KEY CHECK (id = 1), latest REAL NOT NULL, skew REAL NOT NULL);
