-- For each write that a successful GET followed, a row for each member that it sent, that changed, or that it could
-- have sent. A member has up to four values, each NULL where it is absent or null:
--   known   before the write, as a GET showed it or, if before_reads is false, the reply to an earlier write
--   sent    in the write's request, where is_sent is true and a null is ''
--   echoed  in the write's own reply
--   shown   in the GET after it
-- A refused write is left out if the reads around it are the same.
-- views: sequences
WITH compared AS MATERIALIZED (
    SELECT
        seq, resource_key, place, collection, method, status, created_key IS NOT NULL AS creates, merges, pairing,
        before.seq AS before_seq, after.seq AS after_seq,
        coalesce(before.reads AND before.body_doubt IS NULL AND before.status < 500, false) AS before_reads,
        coalesce(doubt_before, mismatch_around) AS doubt_before, doubt_after, mismatch_after, rights_changed
    FROM sequences
    WHERE place <> 'target' AND after.reads AND after.status BETWEEN 200 AND 299 AND after.body_doubt IS NULL
        AND (status < 400 AND method <> 'DELETE' OR before.content_key IS DISTINCT FROM after.content_key)
),
showings AS NOT MATERIALIZED (SELECT seq, shown_members FROM exchanges WHERE shown_members IS NOT NULL),
parsed AS (
    SELECT
        compared.*,
        b.shown_members::JSON::MAP(VARCHAR, VARCHAR) AS all_known,
        w.sent_members::JSON::MAP(VARCHAR, VARCHAR) AS all_sent,
        w.shown_members::JSON::MAP(VARCHAR, VARCHAR) AS all_echoed,
        a.shown_members::JSON::MAP(VARCHAR, VARCHAR) AS all_shown,
        w.member_roles::JSON::MAP(VARCHAR, VARCHAR) AS roles,
        w.writable_members::JSON::MAP(VARCHAR, VARCHAR) AS defaults
    FROM compared
    JOIN (SELECT seq, sent_members, shown_members, member_roles, writable_members FROM exchanges) w USING (seq)
    JOIN showings a ON a.seq = after_seq
    LEFT JOIN (FROM showings WHERE seq IN (SELECT before_seq FROM compared)) b ON b.seq = before_seq
),
valued AS (
    SELECT
        * EXCLUDE (all_known, all_sent, all_echoed, all_shown, roles, defaults),
        all_known[member] AS known, all_sent[member] AS sent, all_echoed[member] AS echoed, all_shown[member] AS shown,
        roles[member] AS role, defaults[member] AS default_value
    FROM (
        SELECT *, unnest(list_distinct(list_concat(
            map_keys(all_sent), map_keys(all_known), if(before_reads, map_keys(all_shown), map_keys(defaults))
        ))) AS member
        FROM parsed
    )
    WHERE sent IS NOT NULL OR known IS DISTINCT FROM shown OR default_value IS NOT NULL OR method = 'PATCH'
),
-- Servers tidy case, spaces, punctuation and how a number is written, and nothing is lost by that.
tidied AS (
    SELECT *, if(sent IS NULL, NULL, list_transform([known, sent, echoed, shown], lambda value: coalesce(
        -- A fraction may have been stored in 32 bits.
        if(try_cast(value AS DOUBLE) % 1 = 0, try_cast(value AS HUGEINT)::VARCHAR, try_cast(value AS FLOAT)::VARCHAR),
        CASE lower(value) WHEN 'true' THEN '1' WHEN 'false' THEN '0' END,
        regexp_replace(lower(value), '[[:punct:][:space:]]', '', 'g')
    ))) AS tidy
    FROM valued
)
SELECT
    * EXCLUDE (tidy),
    tidy[1] AS tidy_known, tidy[2] AS tidy_sent, tidy[3] AS tidy_echoed, tidy[4] AS tidy_shown,
    sent IS NOT NULL AS is_sent,
    contains(concat(known, sent, shown), 'REDACTED-AUTH') AS masked,
    -- A date, or a count of seconds or milliseconds since 1970.
    regexp_matches(coalesce(shown, known),
        '^(\d{4}-\d\d-\d\d|\w{3}, \d\d \w{3} \d{4}|[12]\d{9}(\d{3})*(\.\d+)?$)') AS is_time
FROM tidied
