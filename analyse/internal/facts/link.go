package facts

import (
	"net/url"
	"strings"
	"sync"

	"github.com/rejudge/rejudge/analyse/internal/contract"
	"github.com/rejudge/rejudge/analyse/internal/schema"
	"github.com/rejudge/rejudge/capture/httptext"
	"github.com/rejudge/rejudge/capture/mask"
)

// linker finds the addresses that a reply points to.
type linker struct {
	*setting
	places
	// bare routes with no base path, which an API that is served under a prefix often forgets.
	bare    func() *contract.Router
	idNames map[*contract.Path]string

	location, created int64
	declared          truth
}

func linkProbe(setting *setting) ([]column, func(*subject)) {
	l := &linker{setting: setting, idNames: map[*contract.Path]string{}}
	l.bare = sync.OnceValue(func() *contract.Router { return setting.document.Router(new(string)) })
	return []column{
		integer("location_key", "The address_key of the Location of a 2xx, if it is on the same host.", &l.location),
		flag("location_declared", "Whether that address fits a declared path, with or without the base path.", &l.declared),
		integer("created_key", "The address_key of what a POST made below its path, going by its Location or else by an id in its reply.", &l.created),
	}, l.observe
}

func (l *linker) observe(s *subject) {
	l.location, l.created, l.declared = 0, 0, unknown
	creates := s.Method == "POST" && s.step == writing
	if s.Status/100 != 2 && (!creates || s.Status != 302 && s.Status != 303) {
		return
	}
	target := ownTarget(s)
	if target != "" && s.Status/100 == 2 {
		l.location = l.address(s, target)
		if s.operation != nil {
			path, _, _ := strings.Cut(target, "?")
			l.declared = known(l.fits(path) || l.fits(strings.TrimSuffix(path, "/")))
		}
	}
	if !creates {
		return
	}
	collection := strings.TrimSuffix(s.path, "/") + "/"
	if len(target) > len(collection) && strings.HasPrefix(target, collection) {
		l.created = l.address(s, target)
	} else if id := l.newID(s); id != "" {
		l.created = l.address(s, collection+url.PathEscape(id))
	}
}

func (l *linker) fits(path string) bool {
	return l.router.Route("GET", path).Path != nil || l.bare().Route("GET", path).Path != nil
}

// ownTarget resolves the reply's Location. It is empty if there is none, or it leads to another host.
func ownTarget(s *subject) string {
	location := s.Reply.Headers.Get("Location")
	if len(location) == 0 || mask.Holds(location) {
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

// newID is the member of a POST's reply that the path below takes as its parameter.
func (l *linker) newID(s *subject) string {
	parameter := l.parameterBelow(s)
	if parameter == "" || s.Status/100 != 2 || !s.Reply.BodyState.Complete() {
		return ""
	}
	var named, id []byte
	if httptext.JSONChildren(s.Reply.Body, func(name, value []byte) {
		if string(name) == parameter {
			named = value
		} else if string(name) == "id" {
			id = value
		}
	}) != httptext.JSONObject {
		return ""
	}
	// A parameter such as petId or pet_id takes the id; one such as index or uuid need not.
	if named == nil && (strings.HasSuffix(parameter, "Id") || strings.HasSuffix(parameter, "ID") || strings.HasSuffix(parameter, "_id")) {
		named = id
	}
	switch {
	case len(named) == 0 || mask.Holds(named):
	case named[0] == '"':
		return string(httptext.JSONString(named))
	case schema.IsNumber(named):
		return string(named)
	}
	return ""
}

// parameterBelow is "petId" for /pets if the document has /pets/{petId}, and "id" with no document.
func (l *linker) parameterBelow(s *subject) string {
	if l.document == nil {
		return "id"
	}
	if s.operation == nil {
		return ""
	}
	name, found := l.idNames[s.operation.Path]
	if !found {
		for _, path := range l.document.Paths {
			if parameter := lastParameter(path.Template); path.Template == strings.TrimSuffix(s.operation.Template, "/")+"/{"+parameter+"}" {
				name = parameter
			}
		}
		l.idNames[s.operation.Path] = name
	}
	return name
}

// lastParameter names the parameter in the last segment of a template, if it has one.
func lastParameter(template string) string {
	_, rest, _ := strings.Cut(lastSegment(template), "{")
	name, _, _ := strings.Cut(rest, "}")
	return name
}

func lastSegment(path string) string {
	path = strings.TrimSuffix(path, "/")
	return path[strings.LastIndexByte(path, '/')+1:]
}
