-- id: HTTP_PARTIAL_UPDATE_PUT
-- title: A PUT did not replace the resource
-- severity: warning
-- sets: default
-- needs: clock
-- facts: usual
-- views: readbacks sequences
-- what: the sequence
-- fault: A PUT with a body gets a 2xx, and the same caller's next GET gets 404 or no body, or shows a member that was sent
--   as missing or different, or still shows one that was left out and that both schemas declare. Charged to the PUT.
-- exempt: A PUT answered 202. Members that are readOnly, writeOnly, secret, nested or the server's own, such as id and
--   updatedAt. Values that servers tidy, such as dates, addresses and markup, or that are off their schema. A member that was left out
--   and has its default, or has changed.
-- advice: After a PUT, the resource should be what was sent and no more. Store all of it and clear the rest, or offer the
--   operation as a PATCH. If the server sets a member, mark it readOnly or declare its default.
-- reasons: bodyNotRecorded tooManyMembers repeatedMember overlapped otherWrite addressDiffers
--   tooFarApart mayBeRedirected
WITH judged AS (
    SELECT *, list_min(list_filter(map_keys(writable), lambda name:
        status <> 201 AND sent[name] IS NULL AND shown[name][1] IN ('n', 'b', 's') AND shown[name][2:] NOT IN ('', writable[name][2:])
            AND (known IS NULL OR known[name] = shown[name])
    )) AS kept
    FROM readbacks
    WHERE method = 'PUT' AND request_has_body
)
SELECT
    seq,
    'Answered ' || status || ' to a PUT, and the next GET ' || CASE
        WHEN NOT read_has_body THEN 'had no body'
        WHEN lost IS NOT NULL THEN 'did not show ' || lost || ' as it was sent'
        ELSE 'still showed ' || kept || ', which the PUT left out'
    END || '.' AS summary,
    [seq, read_seq] AS evidence,
    coalesce(doubt, CASE WHEN read_has_body IS NOT false OR read_status = 204 THEN unread END) AS reason
FROM judged
-- A GET that never has a body, such as a test of membership, answers 204.
WHERE NOT read_has_body AND read_status <> 204 OR coalesce(lost, kept) IS NOT NULL OR unread IS NOT NULL
UNION ALL
SELECT seq, 'Answered ' || status || ' to a PUT, and the next GET got 404.', [seq, after.seq], doubt_after
FROM sequences
WHERE place = 'own' AND method = 'PUT' AND status BETWEEN 200 AND 299 AND request_has_body AND renames IS NOT true
    AND after.method = 'GET' AND after.status = 404 AND after.caller IS NOT DISTINCT FROM caller AND (after.declared OR NOT declared)
