package facts

import (
	"slices"
	"strings"

	"github.com/rejudge/rejudge/analyse/internal/contract"
	"github.com/rejudge/rejudge/analyse/internal/resource"
	"github.com/rejudge/rejudge/capture/httptext"
)

// site is what a path template says about the resources at it.
type site struct {
	// template has {} for each parameter, so that it is the same whatever the document calls them.
	template string
	// namesItem means that the last segment is a parameter. With no document, that is not always known.
	namesItem truth
	parameter string
	// closing is the slash that ends the template, if one does.
	closing string
	// noun is what the items are called: pets for /pets/{id} and for /pets/name/{name}.
	noun string
	// get reads the resource. It is nil if the document has none.
	get *contract.Operation
	// items is the site one parameter below, or nil.
	items *site
	// beside counts the segments from the last literal one that stands where another template has a parameter:
	// 1 for /pets/search beside /pets/{id}. It is 0 if there is none.
	beside int
}

// sitesOf describes each path of a document, which may be nil.
func sitesOf(document *contract.Document) map[*contract.Path]*site {
	if document == nil {
		return nil
	}
	sites := map[*contract.Path]*site{}
	byTemplate := map[string]*site{}
	for _, path := range document.Paths {
		segments := segmentsOf(path.Template)
		for i, segment := range segments {
			if strings.Contains(segment, "{") {
				segments[i] = "{}"
			}
		}
		s := newSite(segments)
		s.parameter = lastParameter(path.Template)
		s.namesItem = known(s.parameter != "")
		s.get = path.Operation("GET")
		s.closing = path.Template[len(strings.TrimSuffix(path.Template, "/")):]
		sites[path], byTemplate[s.template] = s, s
	}
	for _, s := range sites {
		s.items = byTemplate[strings.TrimSuffix(s.template, "/")+"/{}"]
		segments := segmentsOf(s.template)
		// A parameter at the very top stands beside the whole API, and says nothing.
		for i := 1; i < len(segments); i++ {
			if segments[i] != "{}" && byTemplate["/"+strings.Join(segments[:i], "/")+"/{}"] != nil {
				s.beside = len(segments) - i
			}
		}
	}
	return sites
}

// guessSite serves a request that the document lacks. A segment with a digit is taken for a parameter.
func guessSite(method, path string) *site {
	segments := segmentsOf(path)
	last := len(segments) - 1
	for i, segment := range segments {
		isVersion := segment[0] == 'v' && resource.IsNumber(segment[1:])
		if strings.ContainsAny(segment, "0123456789") && !isVersion {
			segments[i] = "{}"
		}
	}
	if last >= 0 && segments[last] == "{}" {
		s := newSite(segments)
		s.namesItem = yes
		return s
	}
	if method == "POST" {
		s := newSite(segments)
		s.items, s.beside = newSite(append(segments, "{}")), 1
		s.items.parameter = "id"
		return s
	}
	if last > 0 {
		segments[last] = "{}"
	}
	return newSite(segments)
}

func newSite(segments []string) *site {
	s := &site{template: "/" + strings.Join(segments, "/")}
	for _, segment := range segments {
		isKey := strings.HasPrefix(segment, "by") || slices.Contains([]string{"{}", "id", "name", "slug", "key"}, segment)
		if !isKey {
			s.noun = segment
		}
	}
	return s
}

// siteOf also serves a method that the document does not declare for its path.
func (s *setting) siteOf(x *subject) *site {
	if x.route.Path != nil && (x.route.Operation != nil || x.Method != "POST" || x.Status/100 == 4) {
		return s.sites[x.route.Path]
	}
	return guessSite(x.Method, x.path)
}

// action says what a method does here, and to the items of which site. It is empty if it does nothing to an item.
func (s *site) action(method string) (resource.Action, *site) {
	switch {
	case method == "GET", method == "PUT", method == "PATCH", method == "DELETE":
		return resource.Action(method), s
	case method != "POST":
		return "", s
	case s.namesItem == yes, s.items == nil && s.get != nil:
		return resource.Action(method), s
	case s.items != nil:
		return resource.Create, s.items
	}
	return resource.Create, s
}

func segmentsOf(path string) []string {
	return strings.FieldsFunc(path, func(c rune) bool { return c == '/' })
}

// lastParameter names the parameter in the last segment of a template, if it has one.
func lastParameter(template string) string {
	_, rest, _ := strings.Cut(lastSegment(template), "{")
	name, _, _ := strings.Cut(rest, "}")
	return name
}

func lastSegment(path string) string {
	return httptext.LastSegment(strings.TrimSuffix(path, "/"))
}
