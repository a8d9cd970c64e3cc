-- The kinds for which some exchange could not be judged.
SELECT DISTINCT id FROM not_checked
