-- id: HTTP_PARTIAL_UPDATE_PUT
-- title: A PUT did not replace the resource
-- severity: warning
-- sets: default
-- needs: clock
-- facts: usual
-- views: sequences members readbacks
-- skipWithout: sequences WHERE method = 'PUT' AND status < 300
-- what: the sequence
-- blindWithout: bodies
-- fault: A PUT gets a 2xx, and the same caller's next GET gets 404 or no body. Or that GET does not show a member as it
--   was sent, unless "An update does not show" is switched on to report that. Under the set all, or when this rule is
--   chosen by name, it is also a fault that the GET still shows a member that the PUT left out and that both schemas
--   declare. Charged to the PUT.
-- exempt: A PUT answered 202, and one that renames the item. What "An update does not show" lets pass. A member that
--   was left out and has its default, has changed, or names the item.
-- advice: After a PUT, the resource should be what was sent and no more. Store all of it and clear the rest, or offer the
--   operation as a PATCH. If the server sets a member, mark it readOnly or declare its default.
-- reason mayBeServers: the server may set or rewrite the member by itself
-- reasons: overlapped otherWrite tooFarApart mayBeRedirected addressDiffers otherCaller callerUnknown bodyNotRecorded
--   itemNotFound tooManyMembers repeatedMember masked
WITH puts AS (
    FROM sequences
    WHERE place = 'own' AND method = 'PUT' AND status BETWEEN 200 AND 299 AND (request_has_body OR status = 201)
        AND after.method = 'GET' AND mismatch_after IS DISTINCT FROM 'otherCaller'
)
SELECT
    seq,
    'Answered ' || status || ' to a PUT, and the next GET ' || if(after.status = 404, 'got 404.', 'had no body.') AS summary,
    [seq, after.seq] AS evidence,
    coalesce(doubt_after, mismatch_after, if(rights_changed, 'otherWrite', NULL)) AS reason,
    NULL AS cause,
    true AS per_operation
FROM puts
WHERE after.status = 404 AND renames IS NOT true AND (after.declared OR NOT declared)
    -- A GET that never has a body, such as a test of membership, answers 204.
    OR after.status = 200 AND request_has_body AND NOT after.response_has_body
UNION ALL
SELECT
    seq, 'Answered ' || status || ' to a PUT, and the next GET did not show ' || member || ' as it was sent.',
    evidence, reason, member, true
FROM readbacks
WHERE method = 'PUT' AND NOT list_contains(getvariable('chosen'), 'HTTP_UPDATE_READ_INCONSISTENCY')
UNION ALL
SELECT
    seq, 'Answered ' || status || ' to a PUT, and the next GET still showed ' || member || ', which the PUT left out.',
    [seq, after_seq], coalesce(doubt_after, mismatch_after), member, true
FROM members
WHERE list_contains(getvariable('in_full'), 'HTTP_PARTIAL_UPDATE_PUT')
    AND place = 'own' AND method = 'PUT' AND status IN (200, 204) AND NOT is_sent AND NOT is_time
    AND default_value IS NOT NULL AND shown NOT IN ('', '0', 'false', default_value)
    AND (known = shown OR NOT before_reads OR doubt_before IS NOT NULL)
