-- A private copy need not outlive a crash.
PRAGMA synchronous = OFF
