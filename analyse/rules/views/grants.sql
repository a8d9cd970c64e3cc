-- Each write that may have changed somebody's rights.
-- views: steps
SELECT seq, caller, collection, began, ended
FROM steps JOIN (SELECT seq, caller, collection FROM exchanges WHERE may_change_rights) USING (seq)
WHERE coalesce(status, 0) < 400
