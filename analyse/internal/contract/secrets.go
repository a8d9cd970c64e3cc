package contract

import (
	"strings"
	"sync"

	"github.com/rejudge/rejudge/capture/httptext"
	"github.com/rejudge/rejudge/capture/mask"
)

// Masking returns the options that mask a run of this API. A nil document declares nothing.
func (d *Document) Masking(keep bool) mask.Options {
	options := mask.Options{Schemes: d.MaskSchemes(), Keep: keep}
	if d == nil {
		return options
	}
	router := sync.OnceValue(func() *Router { return d.Router(nil) })
	withoutBase := sync.OnceValue(func() *Router { return d.Router(new("")) })
	secrets := make([]func() mask.Declared, len(d.Operations))
	for i, o := range d.Operations {
		secrets[i] = sync.OnceValue(o.secrets)
	}
	options.Declared = func(method, target string) mask.Declared {
		route := router().Route(method, target)
		if route.Operation == nil {
			route = routeBelowAnyBase(withoutBase(), method, target)
		}
		if route.Operation == nil {
			return mask.Declared{}
		}
		declared := secrets[route.Operation.Index]()
		names := declared.InPath
		declared.InPath = nil
		for _, name := range names {
			value, _ := route.Parameter(name)
			declared.InPath = append(declared.InPath, value)
		}
		return declared
	}
	return options
}

// routeBelowAnyBase takes the longest end of a path that fits an operation. Secrets are masked
// as they come, which is before the run can show its base path.
func routeBelowAnyBase(router *Router, method, target string) Route {
	const longestBase = 8
	path := httptext.Path(target)
	for dropped := range longestBase {
		route := router.Route(method, path)
		// The end of any path fits a template such as /{token}.
		if route.Operation != nil && (dropped == 0 || !strings.HasPrefix(route.Operation.Template, "/{")) {
			return route
		}
		next := strings.IndexByte(path[min(1, len(path)):], '/')
		if next < 0 {
			break
		}
		path = path[1+next:]
	}
	return Route{}
}

// secrets lists what the operation declares as secret. InPath has the parameters' names.
func (o *Operation) secrets() (declared mask.Declared) {
	for _, p := range o.Parameters {
		switch {
		case p.In == "path" && (p.Schema.IsPassword() || mask.NamesPlainSecret(p.Name)):
			declared.InPath = append(declared.InPath, p.Name)
		case p.Schema.IsPassword():
			declared.InRequest = append(declared.InRequest, p.Name)
		}
		declared.InRequest = append(declared.InRequest, p.Schema.Passwords()...)
	}
	if o.Body != nil {
		declared.InRequest = append(declared.InRequest, o.Body.passwords()...)
	}
	for _, response := range o.Responses {
		declared.InReply = append(declared.InReply, response.passwords()...)
	}
	return declared
}

func (c Content) passwords() (names []string) {
	for _, media := range c {
		names = append(names, media.Schema.Passwords()...)
	}
	return names
}
