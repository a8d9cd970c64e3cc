-- What the sequence rules read: a write, the steps before and after it, and why each may prove nothing.
-- doubt is about the write alone. doubt_before and doubt_after take in that neighbour too.
-- views: steps neighbours quiet
WITH beside AS MATERIALIZED (
    SELECT seq, began, ended, reads FROM steps WHERE seq IN (SELECT unnest([before_seq, after_seq]) FROM neighbours)
),
-- The wide facts are narrowed to the rows that are wanted first, so that no join has to hold them all.
wanted AS MATERIALIZED (
    FROM beside JOIN (
        SELECT seq, method, caller, status, address_key, declared, path_template, content_type, etag_key,
            response_has_body, maybe_redirected, body_doubt, shown_members, shows_item, shows_deleted
        FROM exchanges
        WHERE seq IN (SELECT seq FROM beside)
    ) USING (seq)
),
written AS MATERIALIZED (
    SELECT seq, address_key AS sent_to, method, status, caller, declared, request_has_body, body_key, location_key, created_key,
        if_match_key, maybe_redirected, body_doubt, sent_members, expected_members, read_only_members, writable_members, merges, renames
    FROM exchanges
    WHERE seq IN (SELECT seq FROM neighbours) AND outcome = 'answered' AND step <> 'pending'
),
joined AS (
    SELECT
        n.* EXCLUDE (before_seq, after_seq, last_write), quiet_since, quiet_until, x.* EXCLUDE (seq),
        CASE WHEN b.seq IS NOT NULL THEN b END AS before,
        CASE WHEN a.seq IS NOT NULL THEN a END AS after,
        CASE
            WHEN quiet_since > n.began OR quiet_until < n.ended THEN 'otherWrite'
            WHEN x.maybe_redirected THEN 'mayBeRedirected'
        END AS doubt,
        -- A source that leaves exchanges out is trusted across a tenth of the usual gap.
        (SELECT getvariable('step_gap_seconds') * if(incomplete OR skipped > 0, 1e5, 1e6) FROM runs) AS reach
    FROM neighbours n
    JOIN quiet USING (seq, resource_key)
    JOIN written x USING (seq)
    LEFT JOIN wanted b ON b.seq = before_seq
    LEFT JOIN wanted a ON a.seq = after_seq
)
SELECT
    * EXCLUDE (reach),
    coalesce(doubt, CASE
        WHEN before.ended > began THEN 'overlapped'
        WHEN quiet_since > if(before.reads, before.began, before.ended) THEN 'otherWrite'
        WHEN before.address_key <> address_key THEN 'addressDiffers'
        WHEN began - before.ended > reach THEN 'tooFarApart'
        WHEN before.maybe_redirected THEN 'mayBeRedirected'
    END) AS doubt_before,
    coalesce(doubt, CASE
        WHEN ended > after.began THEN 'overlapped'
        WHEN quiet_until < if(after.reads, after.ended, after.began) THEN 'otherWrite'
        WHEN after.address_key <> address_key THEN 'addressDiffers'
        WHEN after.began - ended > reach THEN 'tooFarApart'
        WHEN after.maybe_redirected THEN 'mayBeRedirected'
    END) AS doubt_after
FROM joined
