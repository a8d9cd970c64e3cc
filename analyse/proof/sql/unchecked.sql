-- What a rule could not judge in a replay, which is no proof of a fix.
SELECT seq, id FROM not_checked
