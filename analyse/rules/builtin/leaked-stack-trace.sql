-- id: SECURITY_LEAKED_STACK_TRACES
-- title: Leaked stack trace
-- severity: error
-- sets: default
-- facts: usual
-- what: the body
-- skipWithout: exchanges WHERE status = 500
-- blindWithout: bodies
-- fault: The body of a 500 has three lines that look like part of a stack trace, or two and a word such as exception or panic.
-- exempt: A body that only names one exception class.
-- advice: A trace shows an attacker the server's libraries, files and queries. Log it, and answer with a plain message.
-- reasons: bodyNotRecorded
SELECT
    seq,
    'The body of the 500 holds a stack trace.' AS summary,
    if(has_stack_trace IS NULL, 'bodyNotRecorded', NULL) AS reason
FROM exchanges
WHERE status = 500 AND outcome = 'answered' AND has_stack_trace IS NOT false
