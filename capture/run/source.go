package run

import (
	"slices"
	"strings"
)

// ShowsAbsence reports whether a header that a message lacks was really not sent.
func (s *Source) ShowsAbsence(m *Message, header string) bool {
	isIt := func(dropped string) bool { return strings.EqualFold(dropped, header) }
	return m.HeadersState.Complete() && !slices.ContainsFunc(s.HeadersDropped, isIt)
}

// KeepsSecrets reports whether the user asked for the run not to be masked.
func (s *Source) KeepsSecrets() bool { return s.Credentials == CredentialsKept || s.SecretsKept }
