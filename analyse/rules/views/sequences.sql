-- What the sequence rules read: an answered write, the steps before and after it, and why each may prove nothing.
--   doubt_before, doubt_after      Time or another write may explain a difference between the write and that step.
--   mismatch_before, _after        That step has another address or caller than the write.
--   mismatch_around                The two steps have different addresses or callers.
--   pairing                        The same for sequences that write and read in one way. If most of them work, then a
--                                  mismatch does not explain why another fails.
--   rights_changed                 Somebody else may have changed the rights between the write and the step after it.
-- views: steps neighbours quiet regranted
-- skipWithout: neighbours
WITH described AS (
    SELECT
        seq, method, caller, declared, hash(collection, manner_key) AS sort_key, names_item, maybe_redirected,
        path_template, content_type, etag_key, response_has_body, body_doubt, content_key,
        shows_nothing, shows_deleted, shows_inactive
    FROM exchanges
    WHERE seq IN (SELECT unnest([before_seq, after_seq]) FROM neighbours)
),
beside AS MATERIALIZED (
    SELECT seq AS step_seq, step
    FROM (
        SELECT seq, began, ended, reads, status, address_key, described.* EXCLUDE (seq)
        FROM described JOIN steps USING (seq)
    ) step
),
written AS (
    SELECT
        seq, method, status, caller, declared, collection, names_item, manner_key, maybe_redirected,
        address_key AS sent_to, request_has_body, body_key, location_key, created_key, if_match_key,
        body_doubt, merges, renames
    FROM exchanges
    WHERE outcome = 'answered' AND step IN ('write', 'refused')
),
joined AS (
    SELECT
        n.* EXCLUDE (before_seq, after_seq, last_write), quiet_since, quiet_until, x.* EXCLUDE (seq),
        b.step AS before, a.step AS after,
        CASE
            WHEN quiet_since > n.began OR quiet_until < n.ended THEN 'otherWrite'
            WHEN x.maybe_redirected THEN 'mayBeRedirected'
        END AS doubt,
        -- A source that leaves exchanges out is trusted across a tenth of the usual gap.
        (SELECT getvariable('step_gap_seconds') * if(incomplete OR skipped > 0, 1e5, 1e6) FROM runs) AS reach
    FROM neighbours n
    JOIN quiet USING (seq, resource_key)
    JOIN written x USING (seq)
    LEFT JOIN beside b ON b.step_seq = before_seq
    LEFT JOIN beside a ON a.step_seq = after_seq
)
SELECT
    * EXCLUDE (reach, rights_changed),
    coalesce(doubt, CASE
        WHEN before.ended > began THEN 'overlapped'
        WHEN quiet_since > if(before.reads, before.began, before.ended) THEN 'otherWrite'
        WHEN began - before.ended > reach THEN 'tooFarApart'
        WHEN before.maybe_redirected THEN 'mayBeRedirected'
    END) AS doubt_before,
    coalesce(doubt, CASE
        WHEN ended > after.began THEN 'overlapped'
        WHEN quiet_until < if(after.reads, after.ended, after.began) THEN 'otherWrite'
        WHEN after.began - ended > reach THEN 'tooFarApart'
        WHEN after.maybe_redirected THEN 'mayBeRedirected'
    END) AS doubt_after,
    -- The caller 'somebody' has credentials that cannot be told from anybody else's.
    CASE
        WHEN before.address_key <> address_key THEN 'addressDiffers'
        WHEN before.caller IS DISTINCT FROM caller THEN 'otherCaller'
        WHEN caller = 'somebody' THEN 'callerUnknown'
    END AS mismatch_before,
    CASE
        WHEN after.address_key <> address_key THEN 'addressDiffers'
        WHEN after.caller IS DISTINCT FROM caller THEN 'otherCaller'
        WHEN caller = 'somebody' THEN 'callerUnknown'
    END AS mismatch_after,
    CASE
        WHEN before.address_key <> after.address_key THEN 'addressDiffers'
        WHEN before.caller IS DISTINCT FROM after.caller THEN 'otherCaller'
        WHEN after.caller = 'somebody' THEN 'callerUnknown'
    END AS mismatch_around,
    hash(collection, method, manner_key, mismatch_after, after.sort_key,
        if(mismatch_after = 'otherCaller', after.caller, NULL)) AS pairing,
    rights_changed IS NOT NULL AS rights_changed
FROM joined LEFT JOIN regranted USING (seq, resource_key)
