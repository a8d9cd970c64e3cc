-- Each page is read once, and so few stay in the cache of the processor.
PRAGMA cache_size = 64
