SELECT
    run, seq,
    if(bucket IS NULL, NULL, min(seq) OVER (PARTITION BY run, bucket)) AS restgym_group,
    if("key" IS NULL, NULL, min(seq) OVER (PARTITION BY run, "key")) AS aratrl_group,
    bodies_recorded IS NOT NULL AS bodies_recorded
FROM numbered
