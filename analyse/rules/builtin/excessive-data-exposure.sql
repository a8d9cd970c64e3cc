-- id: SECURITY_EXCESSIVE_DATA_EXPOSURE
-- title: writeOnly member disclosed
-- severity: error
-- sets: default
-- since: 0.10.0
-- needs: document
-- facts: usual
-- skipWithout: exchanges WHERE write_only_member IS NOT NULL
-- blindWithout: headers bodies
-- fault: A reply has a member that its schema marks writeOnly.
-- exempt: Credentials and personal data that the document does not mark: a recording cannot show who may see them.
-- advice: The document says that this member goes only to the server, as a password does. Leave it out of replies.
SELECT seq, 'The reply discloses the writeOnly member ' || write_only_member || '.' AS summary
FROM exchanges
WHERE write_only_member IS NOT NULL AND outcome = 'answered'
