-- Each successful update whose next GET does not show what it sent: the member, or why that proves nothing.
-- What a server makes of each member is learnt from all the writes to the collection.
-- views: members unread
WITH observed AS (
    SELECT
        *,
        before_seq IS NOT NULL AND doubt_before IS NULL AND (before_reads OR known IS NOT NULL) AS has_known,
        -- A server may round a fraction, or leave out what is empty.
        coalesce(
            tidy_shown = tidy_sent
                OR abs(try_cast(shown AS DOUBLE) - try_cast(sent AS DOUBLE)) < 1 AND NOT contains(shown, '.')
                OR shown IS NULL AND tidy_sent = '0',
            false
        ) AS as_sent,
        has_known AND known IS NOT DISTINCT FROM shown AS stale,
        coalesce(tidy_echoed = tidy_sent, false) AS confirmed,
        as_sent AND has_known AND NOT stale AS took,
        NOT as_sent AND shown IS NOT NULL AND NOT stale AS differs
    FROM members
    WHERE place IN ('own', 'alias') AND status BETWEEN 200 AND 299 AND role IN ('expected', 'possible')
),
learnt AS (
    SELECT
        *,
        count(*) OVER of_member AS times_sent,
        count_if(as_sent AND shown IS NOT NULL) OVER of_member AS times_shown,
        count_if(took) OVER of_member AS times_taken,
        count_if(differs AND (has_known OR creates) AND doubt_after IS NULL AND mismatch_after IS NULL)
            OVER of_member AS times_rewritten,
        -- Sending a value again is no update if the server had already made the same of it.
        bool_or(differs) OVER (PARTITION BY collection, member, sent, shown) AS rewritten_before,
        bool_or(took) OVER of_write AS others_took,
        -- Padded base64 has several spellings, since decoders ignore its spare bits. Only that is decoded, since each
        -- value that fails to decode costs an error.
        bool_or(if(ends_with(sent, '='), try(decode(from_base64(sent))) = shown, sent = to_base64(encode(shown))))
            OVER of_write AS decoded,
        count_if(took) OVER of_pairing > count_if(NOT as_sent AND doubt_after IS NULL) OVER of_pairing AS pairing_works
    FROM observed
    WINDOW of_member AS (PARTITION BY collection, member), of_write AS (PARTITION BY seq, resource_key),
        of_pairing AS (PARTITION BY pairing)
),
judged AS (
    SELECT *, CASE
        WHEN masked THEN 'masked'
        -- A POST to an item may be an action on it, and no update. It is one if like POSTs update, or if it creates
        -- nothing and sends a member that other writes set.
        WHEN method = 'POST' AND NOT pairing_works AND NOT (stale AND times_taken > 0 AND status <> 201)
            THEN if(stale AND known IS NOT NULL, 'mayBeServers', NULL)
        WHEN shown IS NULL THEN CASE
            WHEN times_shown > 0 AND confirmed OR times_shown * 2 > times_sent THEN 'lost'
            WHEN role = 'expected' AND has_known AND known IS NOT NULL THEN 'lost'
            -- A member that many writes send and no read shows is write-only, whatever the document says.
            WHEN role = 'expected' AND (default_value IS NOT NULL OR confirmed) AND times_sent < 3 THEN 'lost'
        END
        WHEN stale THEN CASE
            WHEN rewritten_before THEN NULL
            WHEN confirmed THEN 'lost'
            WHEN times_rewritten > 0 THEN 'mayBeServers'
            -- The rest of the write was stored, and the server said that this was not, or never stores it.
            WHEN others_took AND (echoed IS NOT NULL OR times_taken = 0 AND times_sent >= 3) THEN 'mayBeServers'
            WHEN times_taken > 0 OR role = 'expected' THEN 'lost'
            ELSE 'mayBeServers'
        END
        -- The server showed its own version at once, or cut, wrapped or decoded the value.
        WHEN tidy_echoed = tidy_shown OR decoded THEN NULL
        WHEN try_cast(sent AS DOUBLE) IS NULL
            AND (starts_with(tidy_sent, tidy_shown) OR contains(tidy_shown, tidy_sent))
            AND NOT (confirmed AND times_taken > times_rewritten) THEN NULL
        WHEN confirmed AND times_taken > times_rewritten THEN 'lost'
        WHEN has_known OR status = 201 OR times_rewritten > 0 THEN 'mayBeServers'
        WHEN times_taken > 0 OR role = 'expected' AND (confirmed OR times_shown > 0 OR times_sent < 3) THEN 'lost'
        ELSE 'mayBeServers'
    END AS verdict
    FROM learnt
    WHERE NOT as_sent AND NOT creates
)
SELECT
    seq, method, status, member,
    list_filter([if(stale, before_seq, NULL), seq, after_seq], lambda s: s IS NOT NULL) AS evidence,
    coalesce(
        doubt_after,
        -- A query such as ?update_mask=name explains a member that the write's own reply shows unchanged.
        if(pairing_works AND (echoed IS NULL OR confirmed), NULL, mismatch_after),
        if(rights_changed AND NOT stale, 'otherWrite', NULL),
        nullif(verdict, 'lost')
    ) AS reason
FROM judged
WHERE verdict IS NOT NULL
UNION ALL
SELECT seq, method, status, NULL, [seq, after_seq], reason
FROM unread
WHERE method IN ('PUT', 'PATCH') AND status BETWEEN 200 AND 299 AND reason IS NOT NULL
