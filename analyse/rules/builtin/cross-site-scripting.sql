-- id: SECURITY_XSS_INJECTION
-- title: Suspected cross-site scripting
-- severity: warning
-- facts: deep
-- refusals: 400 413 415 422
-- blindWithout: bodies
-- fault: A 2xx body holds, unescaped, markup that runs a script and that was sent in this request or an earlier one.
--   Charged to the reply.
-- advice: This is a suspicion. The markup does harm only where a browser shows it as HTML. Escape it on the way out, and
--   send JSON with its own type and X-Content-Type-Options: nosniff.
WITH sent AS (
    SELECT markup, first({'seq': seq, 'at': sent_at} ORDER BY sent_at, seq) AS first_sent
    FROM (SELECT seq, sent_at, unnest(string_split(request_markup, E'\n')) AS markup FROM exchanges WHERE request_markup IS NOT NULL)
    GROUP BY ALL
),
returned AS (
    SELECT seq, sent_at, unnest(string_split(response_markup, E'\n')) AS markup
    FROM exchanges
    WHERE response_markup IS NOT NULL AND status BETWEEN 200 AND 299 AND outcome = 'answered'
)
SELECT
    seq,
    'The reply holds, unescaped, script markup that a request had sent.' AS summary,
    list_sort(list_distinct([first_sent.seq, seq])) AS evidence
FROM returned JOIN sent USING (markup)
WHERE coalesce(first_sent."at" <= sent_at, first_sent.seq <= seq)
