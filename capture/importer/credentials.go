package importer

import (
	"github.com/rejudge/rejudge/capture/mask"
	"github.com/rejudge/rejudge/capture/run"
)

// hasCredential reports whether a request that is not yet masked shows who called. A cookie counts only
// if the document declares it: a recorder that strips Authorization often leaves a load balancer's cookie.
func (s *session) hasCredential(x *run.Exchange) bool {
	return isSomebody(mask.Caller(x, s.options.Mask.Schemes))
}

func isSomebody(caller string) bool { return caller != "" && caller != run.Anonymous }

// credentialsRemoved notes that no request of the run counts as anonymous.
func (s *session) credentialsRemoved() {
	s.summary.Source.Credentials = run.CredentialsRemoved
	s.gap("It shows no credential at all. Recorders often remove them, so no request counts as anonymous.")
}
