-- id: HTTP_INVALID_MERGE_PATCH
-- title: A PATCH changed what it left out
-- severity: error
-- sets: default
-- needs: clock document
-- facts: usual
-- blindWithout: bodies
-- views: steps parents sequences members unread
-- skipWithout: sequences WHERE (merges OR method = 'PATCH') AND after.status < 300
-- what: the sequence
-- fault: Between two GETs by one caller, a PATCH in JSON gets a 2xx, and a member that clients may set and that it left
--   out has gone or been cleared, or has changed although the PATCH's own reply or like patches show it kept. An
--   explicit null counts as sent. Charged to the PATCH.
-- exempt: A PATCH answered 202. Members that are readOnly, secret or the server's own, such as times. A member that the
--   PATCH's own reply shows with another value, and the inside of an object that is replaced as a whole.
-- advice: A merge patch leaves alone what it does not name. Tell an absent member from a null one when reading the body. If
--   the server derives the member from others, mark it readOnly.
-- reason mayBeDerived: the member may be a counter, or follow from those that were sent
-- reasons: overlapped otherWrite tooFarApart mayBeRedirected addressDiffers otherCaller callerUnknown bodyNotRecorded
--   itemNotFound tooManyMembers repeatedMember masked
WITH patched AS (
    SELECT
        *,
        regexp_replace(member, '[^.]*$', '') AS holder,
        list_sort(list(member) FILTER (is_sent) OVER of_patch) AS sent_names,
        bool_or(is_sent AND coalesce(known, shown) IS NOT NULL) OVER of_patch AS item_found,
        bool_or(is_sent) OVER of_holder AS holder_is_sent,
        bool_or(NOT is_sent AND known = shown) OVER of_holder AS holder_is_merged,
        -- Where the document lists no members, a client's are those that the run shows it to set.
        default_value IS NOT NULL OR bool_or(role = 'expected' AND tidy_shown = tidy_sent AND known <> shown)
            OVER (PARTITION BY collection, member) AS is_clients
    FROM members
    WHERE place = 'own' AND merges AND before_reads
    WINDOW of_patch AS (PARTITION BY seq), of_holder AS (PARTITION BY seq, holder)
),
left_out AS (
    SELECT
        *,
        known IS DISTINCT FROM shown AS changed,
        coalesce(shown IN ('', '0', 'false', default_value), true) AS cleared,
        count_if(changed) OVER alike AS times_changed_alike,
        count_if(NOT changed) OVER alike AS times_kept_alike,
        count_if(NOT changed) OVER of_member AS times_kept,
        count(DISTINCT sent_names) OVER of_member AS sorts_of_patch
    FROM patched
    WHERE is_clients AND item_found AND NOT is_sent AND known NOT IN ('', '0', 'false') AND NOT is_time
        -- Many servers replace a nested object as a whole.
        AND (holder = '' OR NOT holder_is_sent OR holder_is_merged)
        AND len(list_filter(sent_names, lambda name: starts_with(member, name || '.'))) = 0
    WINDOW of_member AS (PARTITION BY collection, member), alike AS (PARTITION BY collection, member, sent_names)
),
judged AS (
    SELECT *, CASE
        WHEN masked AND shown IS NOT NULL THEN 'masked'
        WHEN echoed = shown AND NOT cleared THEN NULL
        -- A number that only ever rises is a counter.
        WHEN try_cast(shown AS DOUBLE) > try_cast(known AS DOUBLE) AND NOT cleared AND times_kept = 0
            THEN 'mayBeDerived'
        WHEN echoed = known THEN 'changed'
        -- The member goes with those that were sent, and other patches leave it alone.
        WHEN times_kept_alike = 0 AND times_kept > 0 THEN 'mayBeDerived'
        WHEN shown IS NULL THEN 'changed'
        -- A flag that goes off, or a member that the reply shows cleared, may mirror another. It does not if every
        -- sort of patch clears it.
        WHEN cleared AND echoed IS NULL AND shown <> 'false' THEN 'changed'
        WHEN cleared AND times_kept = 0 AND sorts_of_patch > 1 THEN 'changed'
        WHEN echoed = shown THEN NULL
        WHEN times_kept_alike > times_changed_alike AND try_cast(shown AS DOUBLE) IS NULL THEN 'changed'
        ELSE 'mayBeDerived'
    END AS verdict
    FROM left_out
    WHERE changed
),
-- A write to one item can move another, as when one becomes the default or takes a place in an order.
nearby AS (SELECT parent_key, began, ended FROM steps JOIN parents USING (resource_key) WHERE changes),
crowded AS (
    SELECT s.seq, 'otherWrite' AS crowding
    FROM (
        SELECT seq, parent_key, began, before.began AS opened, after.ended AS closed
        FROM sequences JOIN parents USING (resource_key)
        WHERE place = 'own' AND is_nearest AND seq IN (SELECT seq FROM judged WHERE shown IS NOT NULL)
    ) s
    ASOF LEFT JOIN nearby earlier ON earlier.parent_key = s.parent_key AND earlier.began < s.began
    ASOF LEFT JOIN nearby later ON later.parent_key = s.parent_key AND later.began > s.began
    WHERE earlier.ended > opened OR later.began < closed
)
SELECT
    seq,
    'Answered ' || status || ' to a PATCH that left out ' || member || ', which has '
        || if(shown IS NULL, 'gone.', 'changed.') AS summary,
    [before_seq, seq, after_seq] AS evidence,
    coalesce(doubt_before, doubt_after, crowding, if(rights_changed, 'otherWrite', NULL), nullif(verdict, 'changed'))
        AS reason,
    member AS cause,
    true AS per_operation
FROM judged LEFT JOIN crowded USING (seq)
WHERE verdict IS NOT NULL
UNION ALL
SELECT seq, NULL, NULL, coalesce(reason, reason_before), NULL, true
FROM unread
WHERE method = 'PATCH' AND status BETWEEN 200 AND 299 AND merges IS NOT false AND reads_may_differ
