SELECT count(DISTINCT seq) FROM findings
