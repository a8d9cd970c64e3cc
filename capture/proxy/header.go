package proxy

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/rejudge/rejudge/capture/mask"
)

// header is one that the user wants on each request that lacks it.
type header struct{ name, value string }

// framingHeaders say where a request goes or ends, so only the client can set them.
var framingHeaders = []string{"host", "content-length", "transfer-encoding", "connection", "upgrade"}

// parseHeaders never quotes a value, which may be a secret.
func parseHeaders(lines []string) ([]header, error) {
	var headers []header
	for _, line := range lines {
		name, value, _ := strings.Cut(line, ":")
		value = strings.TrimSpace(value)
		sameName := func(h header) bool { return strings.EqualFold(h.name, name) }
		switch {
		case !httpguts.ValidHeaderFieldName(name) || value == "" || !httpguts.ValidHeaderFieldValue(value):
			return nil, errors.New(`--header takes a name and a value on one line, such as "X-API-Key: SECRET"`)
		case slices.Contains(framingHeaders, strings.ToLower(name)):
			return nil, fmt.Errorf("--header cannot add %s, which only the client can set", name)
		case slices.ContainsFunc(headers, sameName):
			return nil, fmt.Errorf("--header names %s twice", name)
		}
		headers = append(headers, header{name, value})
	}
	return headers, nil
}

func (p *Proxy) editsHeaders() bool { return p.replaceHost || len(p.headers) > 0 }

// credentials has the added headers masked, whatever their names. Those that HTTP itself defines are left to
// the masker, which knows which of them are secret and how they are written.
func (p *Proxy) credentials() (schemes []mask.Scheme) {
	for _, h := range p.headers {
		name := strings.ToLower(h.name)
		standard := strings.HasPrefix(name, "accept") || strings.HasPrefix(name, "content-") ||
			slices.Contains([]string{"authorization", "cookie", "user-agent", "origin", "referer"}, name)
		if !standard {
			schemes = append(schemes, mask.Scheme{Name: h.name, In: "header", Key: h.name})
		}
	}
	return schemes
}
