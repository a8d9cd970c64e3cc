-- id: SCHEMA_STATUS_NO_403_IF_NO_401
-- title: 403 with no 401 declared
-- severity: warning
-- needs: document
-- facts: core
-- skipWithout: exchanges WHERE status = 403
-- fault: A declared operation answers 403 and does not list 401 itself. 4XX and default do not count.
-- advice: An operation that can forbid a caller must also be able to ask who is calling. Declare 401 for it.
SELECT seq, 'Answered 403, although the operation does not declare 401.' AS summary
FROM exchanges JOIN operations USING (run, operation)
WHERE status = 403 AND outcome = 'answered' AND NOT list_contains(statuses, '401')
