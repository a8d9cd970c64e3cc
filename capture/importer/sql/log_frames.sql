-- The second column counts the sound frames of the log, or is -1 if the database uses none.
PRAGMA wal_checkpoint(PASSIVE)
