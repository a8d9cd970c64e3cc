-- The kinds for which some exchange could not be judged.
SELECT id, bool_or(reason IN ('overlapped', 'otherWrite')) FROM not_checked GROUP BY id
