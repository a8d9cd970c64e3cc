-- id: HTTP_NONWORKING_DELETE
-- title: Still there after a DELETE
-- severity: error
-- sets: default
-- needs: clock
-- facts: usual
-- views: steps sequences members
-- skipWithout: sequences WHERE method = 'DELETE' AND status < 300 AND after.status < 300
-- what: the sequence
-- refusals: 404 410
-- fault: A DELETE gets a 2xx, and the next GET of that path gets a 2xx with a body. Charged to the DELETE.
-- exempt: A DELETE answered 202, an empty object or list, and a reply that is no item. A path that is not known to name
--   one item must read the same before and after.
-- advice: The API said that the resource was deleted, and still serves it. Delete it, or answer 404 or 410 for it from then
--   on. If the deletion takes time, answer 202.
-- threshold settle_seconds = 30: For all sequences, how long after a 202, 502, 504 or no reply a write may still take effect.
-- threshold step_gap_seconds = 300: For all sequences, the longest pause between two steps; a tenth of it where the source
--   leaves exchanges out.
-- reason markedDeleted: the reply marks the resource as deleted or switched off, so it may be kept on purpose
-- reason changedByDelete: the resource reads otherwise than before, so the DELETE may have marked it
-- reason goesLater: the resource was gone at a later read, and the run does not show that others go at once
-- reason mayBeReset: the path names no item, so the DELETE may only empty it or restore its defaults
-- reasons: overlapped otherWrite tooFarApart mayBeRedirected addressDiffers otherCaller callerUnknown bodyNotRecorded
WITH deletes AS (
    SELECT
        *,
        before.status BETWEEN 200 AND 299 AND coalesce(doubt_before, mismatch_around) IS NULL AS seen_before,
        -- Where most DELETEs of this sort take the item away at once, that is what the others should do.
        count_if(after.status IN (404, 410)) OVER (PARTITION BY pairing)
            > count_if(after.status < 300 AND doubt_after IS NULL) OVER (PARTITION BY pairing) AS usually_goes
    FROM sequences
    WHERE place IN ('own', 'alias') AND method = 'DELETE' AND status BETWEEN 200 AND 299 AND after.method = 'GET'
),
-- A time or a random id that only differs from read to read is no mark of deletion.
marked AS (
    SELECT DISTINCT seq, resource_key, true AS changed
    FROM members
    WHERE method = 'DELETE' AND known IS DISTINCT FROM shown AND (before_reads OR known IS NOT NULL)
        AND NOT coalesce(is_time AND known <> '' OR regexp_full_match(known || shown, '[[:xdigit:]-]{32,}'), false)
),
kept AS (
    SELECT
        d.*,
        coalesce(seen_before AND before.shows_inactive, false) AS was_inactive,
        bool_or(after.shows_inactive AND NOT was_inactive) OVER (PARTITION BY d.collection) AS marks_others,
        seen_before AND coalesce(changed, after.body_doubt IS NOT NULL AND before.content_key <> after.content_key)
            AS was_changed,
        later.status IN (404, 410) AND later.began < coalesce(quiet_until, later.ended) AS goes_later
    FROM deletes d
    LEFT JOIN marked USING (seq, resource_key)
    ASOF LEFT JOIN (SELECT address_key, began, ended, status FROM steps WHERE is_get AND status IN (404, 410)) later
        ON later.address_key = d.after.address_key AND later.began > d.after.began
    WHERE after.status BETWEEN 200 AND 299 AND after.response_has_body IS NOT false AND after.shows_nothing IS NOT true
)
SELECT
    seq,
    'Answered ' || status || ' to a DELETE, and the next GET still got the resource with ' || after.status || '.' AS summary,
    list_filter([if(seen_before AND before.reads, before.seq, NULL), seq, after.seq], lambda s: s IS NOT NULL) AS evidence,
    coalesce(doubt_after, CASE
        WHEN after.response_has_body IS NULL THEN 'bodyNotRecorded'
        WHEN after.shows_deleted AND NOT (usually_goes AND was_inactive) THEN 'markedDeleted'
        WHEN after.shows_inactive AND (NOT was_inactive OR marks_others AND NOT usually_goes) THEN 'markedDeleted'
        WHEN usually_goes AND mismatch_after IS DISTINCT FROM 'callerUnknown' THEN NULL
        -- A DELETE of this item, or most in its collection, only marked or emptied the item.
        WHEN bool_or(was_changed) OVER (PARTITION BY resource_key)
            OR avg(was_changed::INTEGER) FILTER (seen_before) OVER (PARTITION BY collection) >= 0.5
            THEN 'changedByDelete'
        -- Two callers may each have a resource of their own at one path. An anonymous one has none.
        WHEN mismatch_after = 'otherCaller' AND 'anonymous' NOT IN (after.caller, caller) THEN 'otherCaller'
        WHEN mismatch_after <> 'otherCaller' THEN mismatch_after
        WHEN goes_later THEN 'goesLater'
        WHEN after.names_item THEN NULL
        WHEN NOT after.names_item THEN 'mayBeReset'
        WHEN NOT (seen_before AND before.reads) OR before.content_key IS NULL THEN coalesce(doubt_before, 'mayBeReset')
    END) AS reason
FROM kept
