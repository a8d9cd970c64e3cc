package facts

import (
	"net/url"
	"strings"
	"sync"

	"github.com/rejudge/rejudge/analyse/internal/contract"
	"github.com/rejudge/rejudge/capture/mask"
)

// linker finds the address that a reply points to.
type linker struct {
	*setting
	places
	// bare routes with no base path, which an API that is served under a prefix often forgets.
	bare func() *contract.Router

	location int64
	declared truth
}

func linkProbe(setting *setting) ([]column, func(*subject)) {
	l := &linker{setting: setting}
	l.bare = sync.OnceValue(func() *contract.Router { return setting.document.Router(new(string)) })
	return []column{
		integer("location_key", "The address_key of the Location of a 2xx, if it is on the same host.", &l.location),
		flag("location_declared", "Whether that address fits a declared path, with or without the base path.", &l.declared),
	}, l.observe
}

func (l *linker) observe(s *subject) {
	l.location, l.declared = 0, unknown
	if s.Succeeded() || s.Method == "POST" && (s.Status == 302 || s.Status == 303) {
		s.location = ownTarget(s)
	}
	if s.location == "" || !s.Succeeded() {
		return
	}
	l.location = l.address(s, s.location)
	if s.operation != nil {
		path, _, _ := strings.Cut(s.location, "?")
		l.declared = known(l.fits(path) || l.fits(strings.TrimSuffix(path, "/")))
	}
}

func (l *linker) fits(path string) bool {
	return l.router.Route("GET", path).Path != nil || l.bare().Route("GET", path).Path != nil
}

// ownTarget resolves the reply's Location. It is empty if there is none, or it leads to another host.
func ownTarget(s *subject) string {
	location := s.Reply.Headers.Get("Location")
	if len(location) == 0 || mask.Blurs(location) {
		return ""
	}
	from, err := url.Parse(s.Origin + s.path)
	if err != nil {
		return ""
	}
	to, err := from.Parse(string(location))
	if err != nil || to.Opaque != "" || !strings.EqualFold(to.Host, from.Host) && !strings.EqualFold(to.Host, string(s.Request.Headers.Get("Host"))) {
		return ""
	}
	return to.RequestURI()
}
