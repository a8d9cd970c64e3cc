-- id: HTTP_NONWORKING_DELETE
-- title: Still there after a DELETE
-- severity: error
-- sets: default
-- needs: clock
-- facts: usual
-- views: sequences
-- what: the sequence
-- refusals: 404 410
-- fault: A DELETE gets a 2xx, and the next GET of that path gets a 2xx with a body. Charged to the DELETE.
-- exempt: A DELETE answered 202, an empty object or list, and a collection that was emptied. A path that is not known to
--   name one item must read the same before and after.
-- advice: The API said that the resource was deleted, and still serves it. Delete it, or answer 404 or 410 for it from then
--   on. If the deletion takes time, answer 202.
-- threshold settle_seconds = 30: For all sequences, how long after a 202, 502, 504 or no reply a write may still take effect.
-- threshold step_gap_seconds = 300: For all sequences, the longest pause between two steps; a tenth of it where the source
--   leaves exchanges out.
-- reason markedDeleted: the reply marks the resource as deleted, so it may be kept on purpose
-- reason changedByDelete: the resource reads otherwise than before, so the DELETE may have marked it
-- reason mayBeReset: the path names no item, so the DELETE may only restore its defaults
-- reason otherCaller: another caller read the path, where they may have a resource of their own
-- reasons: bodyNotRecorded tooManyMembers repeatedMember overlapped otherWrite addressDiffers
--   tooFarApart mayBeRedirected
SELECT
    seq,
    'Answered ' || status || ' to a DELETE, and the next GET still got the resource with ' || after.status || '.' AS summary,
    list_filter([CASE WHEN before.reads AND before.status < 300 AND doubt_before IS NULL THEN before.seq END, seq, after.seq], lambda s: s IS NOT NULL) AS evidence,
    coalesce(doubt_after, CASE
        WHEN after.response_has_body IS NULL THEN 'bodyNotRecorded'
        WHEN after.shows_deleted THEN 'markedDeleted'
        WHEN before.reads AND doubt_before IS NULL AND before.caller IS NOT DISTINCT FROM after.caller AND before.shown_members <> after.shown_members THEN 'changedByDelete'
        WHEN after.caller <> caller AND 'anonymous' NOT IN (after.caller, caller) THEN 'otherCaller'
        WHEN NOT after.shows_item THEN 'mayBeReset'
        WHEN after.shows_item IS NULL THEN coalesce(doubt_before, before.body_doubt, after.body_doubt)
    END) AS reason
FROM sequences
WHERE place = 'own' AND method = 'DELETE' AND status BETWEEN 200 AND 299
    AND after.reads AND after.status BETWEEN 200 AND 299 AND after.response_has_body IS NOT false
    AND coalesce(after.shown_members, '') NOT IN ('{}', '{"[]":"a"}')
    AND (after.shows_item OR before.shown_members = after.shown_members
        OR before.reads AND before.status < 300 AND coalesce(before.body_doubt, after.body_doubt) IS NOT NULL)
