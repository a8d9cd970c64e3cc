-- id: HTTP_SIDE_EFFECTS_FAILED_MODIFICATION
-- title: A failed write had an effect
-- severity: error
-- sets: default
-- needs: clock
-- facts: usual
-- views: sequences members unread
-- skipWithout: sequences WHERE status >= 400
-- what: the sequence
-- blindWithout: bodies
-- fault: Between two reads by one caller, a write to an item gets a 4xx or a 5xx, and yet a member has changed to the
--   value sent, or one that the write could set has gone. Or a DELETE fails and the item has gone, or all was 404 until
--   the write and the item then exists. Charged to the write.
-- exempt: Members that change by themselves, such as updatedAt and version. A 502 or 504, which may come from a gateway
--   while the server carries on.
-- advice: A client takes a failure to mean that nothing happened. Check the whole request before storing any of it,
--   or roll back.
-- reasons: overlapped otherWrite tooFarApart mayBeRedirected addressDiffers otherCaller callerUnknown bodyNotRecorded
--   itemNotFound tooManyMembers repeatedMember masked
WITH changed AS (
    SELECT
        seq, method, status, [before_seq, seq, after_seq] AS evidence, member,
        member || if(shown IS NULL, ' has gone', ' now has the value that it sent') AS effect,
        coalesce(
            doubt_before,
            doubt_after,
            if(rights_changed AND (shown IS NULL OR known IS NULL), 'otherWrite', NULL),
            if(masked AND (tidy_shown IS DISTINCT FROM tidy_sent OR shown = 'REDACTED-AUTH'), 'masked', NULL)
        ) AS reason
    FROM members
    WHERE place IN ('own', 'alias') AND status >= 400 AND method <> 'DELETE' AND known IS DISTINCT FROM shown
        AND NOT ends_with(member, '[]') AND CASE
            -- The reply to an earlier write may leave members out, and spell them its own way.
            WHEN NOT before_reads THEN tidy_shown = tidy_sent AND tidy_known <> tidy_shown AND NOT is_time
            WHEN shown IS NULL THEN known <> '' AND (is_sent OR default_value IS NOT NULL)
            ELSE tidy_shown = tidy_sent AND shown <> '' OR masked AND is_sent
        END
    -- Of several refusals that sent the value, only the first can have set it.
    QUALIFY seq = min(seq) OVER (PARTITION BY after_seq, member)
),
effects AS (
    FROM changed
    UNION ALL
    SELECT
        seq, method, status, [before.seq, seq, after.seq], NULL,
        if(method = 'DELETE', 'the resource has gone', 'the resource exists after it'),
        coalesce(doubt_before, doubt_after, mismatch_around, if(rights_changed, 'otherWrite', NULL))
    FROM sequences
    WHERE place IN ('own', 'alias') AND status >= 400 AND before.method = 'GET' AND after.method = 'GET' AND if(
        method = 'DELETE',
        before.status BETWEEN 200 AND 299 AND after.status IN (404, 410),
        before.status = 404 AND status = 404 AND after.status BETWEEN 200 AND 299
    )
    UNION ALL
    SELECT seq, method, status, NULL, NULL, NULL, coalesce(reason, reason_before)
    FROM unread
    WHERE status >= 400 AND reads_may_differ
)
SELECT
    seq,
    'Answered ' || status || ' to a ' || method || ', and yet ' || effect || '.' AS summary,
    evidence,
    reason,
    member AS cause,
    true AS per_operation
FROM effects
