-- Each PUT or PATCH that succeeded and that its caller then read. lost is a member that does not read as it was sent.
-- views: sequences
SELECT
    seq, method, status, after.seq AS read_seq, after.status AS read_status, after.response_has_body AS read_has_body, request_has_body, doubt_after AS doubt,
    coalesce(body_doubt, after.body_doubt) AS unread, sent, known, shown, writable,
    list_min(list_filter(map_keys(expected), lambda name: CASE
        WHEN shown[name][1] IN ('n', 'b', 's') THEN shown[name][2:] <> expected[name][2:]
        -- Many servers leave out what is empty, and a member that no read is known to show may be write-only.
        WHEN shown[name] IS NULL THEN shown IS NOT NULL AND expected[name][2:] <> '' AND coalesce(writable[name], known[name]) IS NOT NULL
    END)) AS lost
FROM (
    SELECT
        *,
        sent_members::JSON::MAP(VARCHAR, VARCHAR) AS sent,
        expected_members::JSON::MAP(VARCHAR, VARCHAR) AS expected,
        writable_members::JSON::MAP(VARCHAR, VARCHAR) AS writable,
        CASE WHEN doubt_before IS NULL THEN before.shown_members END::JSON::MAP(VARCHAR, VARCHAR) AS known,
        after.shown_members::JSON::MAP(VARCHAR, VARCHAR) AS shown
    FROM sequences
    WHERE place = 'own' AND method IN ('PUT', 'PATCH') AND status BETWEEN 200 AND 299
        AND after.method = 'GET' AND after.status BETWEEN 200 AND 299 AND after.caller IS NOT DISTINCT FROM caller
)
