PRAGMA user_version = 1;
CREATE TABLE interaction (
  id TEXT PRIMARY KEY, test_case TEXT NOT NULL, operation TEXT NOT NULL, method TEXT NOT NULL, url TEXT NOT NULL,
  status_code INTEGER, outcome TEXT NOT NULL, sent_at TEXT NOT NULL, sent_at_nanos INTEGER NOT NULL,
  elapsed_nanos INTEGER NOT NULL, document TEXT NOT NULL
);
CREATE INDEX interaction_in_order ON interaction (sent_at_nanos);
