-- What the sequence rules read: a write, the steps before and after it, and why each may prove nothing.
-- doubt is about the write alone. doubt_before and doubt_after take in that neighbour too.
WITH wanted AS (
    SELECT seq, began, ended, method, caller, exchanges.status, steps.address_key, declared, path_template, content_type, etag_key,
        response_has_body, maybe_redirected, body_kept, shown_members, shows_item, shows_deleted, reads
    FROM exchanges JOIN (
        SELECT seq, began, ended, address_key, reads FROM steps SEMI JOIN (SELECT unnest([before_seq, after_seq]) AS seq FROM neighbours) USING (seq)
    ) steps USING (seq)
),
joined AS (
    SELECT
        n.seq, n.resource_key, n.address_key, place, n.began, n.ended, quiet_since, quiet_until, next_write,
        x.address_key AS sent_to, x.method, x.status, x.caller, x.declared, x.request_has_body, x.body_key, x.location_key, x.created_key, x.if_match_key,
        x.body_kept, x.sent_members, x.expected_members, x.read_only_members, x.writable_members, x.merges, x.renames,
        CASE WHEN b.seq IS NOT NULL THEN b END AS before,
        CASE WHEN a.seq IS NOT NULL THEN a END AS after,
        CASE
            WHEN quiet_since > n.began OR quiet_until < n.ended THEN 'otherWrite'
            WHEN x.maybe_redirected THEN 'mayBeRedirected'
        END AS doubt,
        -- A source that leaves exchanges out is trusted across a tenth of the usual gap.
        (SELECT getvariable('step_gap_seconds') * if(incomplete OR skipped > 0, 1e5, 1e6) FROM runs) AS reach
    FROM neighbours n JOIN exchanges x USING (seq) LEFT JOIN wanted b ON b.seq = before_seq LEFT JOIN wanted a ON a.seq = after_seq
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
