-- views: findings
SELECT count(DISTINCT seq) FROM findings
