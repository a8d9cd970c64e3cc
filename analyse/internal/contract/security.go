package contract

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/rejudge/rejudge/analyse/internal/tree"
	"github.com/rejudge/rejudge/capture/mask"
)

// Scheme is a security scheme.
type Scheme struct {
	// Name is the scheme's key in the document.
	Name string
	// Type is "apiKey", "http", "oauth2", "openIdConnect" or "mutualTLS". It is empty for a scheme
	// that is required but not defined.
	Type string
	// In ("header", "query" or "cookie") and Key say where the credential goes. Both are empty if
	// no request shows it.
	In, Key string
	// TokenURLs are where the OAuth flows hand out tokens.
	TokenURLs []string
}

// Requirement lists schemes that a request must satisfy together. An empty one lets anybody in.
type Requirement []*Scheme

// MaskSchemes lists where the document says that credentials go. A nil document has none.
func (d *Document) MaskSchemes() []mask.Scheme {
	if d == nil {
		return nil
	}
	var schemes []mask.Scheme
	for _, s := range d.Schemes {
		if s.Key != "" {
			schemes = append(schemes, mask.Scheme{Name: s.Name, In: s.In, Key: s.Key})
		}
	}
	return schemes
}

func (r *reader) readSchemes() {
	list := r.root.Get("securityDefinitions")
	if !r.swagger {
		components, _ := r.files.Follow(r.root.Get("components"))
		list = components.Get("securitySchemes")
	}
	list, _ = r.files.Follow(list)
	for name, declared := range list.Members {
		scheme := &Scheme{Name: name}
		r.document.Schemes = append(r.document.Schemes, scheme)
		if n := r.object(declared, nil, WholeDocument, "the security scheme"); n != nil {
			r.readScheme(scheme, n)
			r.schemes[n] = scheme
		}
	}
}

func (r *reader) readScheme(scheme *Scheme, n *tree.Node) {
	var s openapi3.SecurityScheme
	if err := json.Unmarshal(n.JSON(), &s); err != nil {
		r.issue(n, nil, WholeDocument, "the security scheme is malformed, and is read as far as it can be")
		s = openapi3.SecurityScheme{Type: n.Get("type").Text(), In: n.Get("in").Text(), Name: n.Get("name").Text()}
	}
	scheme.Type, scheme.In, scheme.Key = s.Type, "header", "Authorization"
	switch strings.ToLower(s.Type) {
	case "apikey":
		scheme.Type, scheme.In, scheme.Key = "apiKey", strings.ToLower(s.In), s.Name
	case "basic":
		scheme.Type = "http"
	case "mutualtls":
		scheme.In, scheme.Key = "", ""
	}
	// Swagger puts its one flow on the scheme itself.
	flows := []*openapi3.OAuthFlow{{TokenURL: n.Get("tokenUrl").Text()}}
	if f := s.Flows; f != nil {
		flows = append(flows, f.Password, f.ClientCredentials, f.AuthorizationCode)
		flows = append(flows, &openapi3.OAuthFlow{TokenURL: n.At("/flows/deviceAuthorization/tokenUrl").Text()})
	}
	for _, flow := range flows {
		if flow != nil && flow.TokenURL != "" {
			scheme.TokenURLs = append(scheme.TokenURLs, flow.TokenURL)
		}
	}
}

func (r *reader) requirements(o *Operation, operation *tree.Node) []Requirement {
	listed := cmp.Or(operation.Get("security"), r.root.Get("security"))
	if listed == nil {
		return nil
	}
	alternatives := []Requirement{}
	for _, n := range listed.Items() {
		requirement := Requirement{}
		for name, scopes := range n.Members {
			scheme := &Scheme{Name: name}
			if defined := r.scheme(name, n.File); defined != nil {
				scheme = defined
			} else if operation.Get("security") != nil {
				r.issue(scopes, o, Degraded, fmt.Sprintf("the security scheme %q is not defined", name))
			} else {
				r.issue(scopes, nil, WholeDocument, fmt.Sprintf("the security scheme %q is not defined", name))
			}
			requirement = append(requirement, scheme)
		}
		alternatives = append(alternatives, requirement)
	}
	return alternatives
}

// scheme finds what a requirement in a file names: a component or, from OpenAPI 3.2 on, what a URI leads to.
func (r *reader) scheme(name string, from *tree.File) *Scheme {
	if i := slices.IndexFunc(r.document.Schemes, func(s *Scheme) bool { return s.Name == name }); i >= 0 {
		return r.document.Schemes[i]
	}
	if !strings.ContainsAny(name, "#/") {
		return nil
	}
	target, _ := r.files.Resolve(from, name)
	target, _ = r.files.Follow(target)
	if target.Kind() != tree.Object {
		return nil
	}
	if r.schemes[target] == nil {
		r.schemes[target] = &Scheme{Name: name}
		r.readScheme(r.schemes[target], target)
		r.document.Schemes = append(r.document.Schemes, r.schemes[target])
	}
	return r.schemes[target]
}
