package contract

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/rejudge/rejudge/analyse/internal/tree"
)

// maxAddresses bounds the combinations of one server's variables.
const maxAddresses = 1024

func (r *reader) documentBasePaths() []string {
	if r.swagger {
		r.addHost(r.root.Get("host").Text())
		return []string{CleanBasePath(r.root.Get("basePath").Text())}
	}
	if paths := r.serverBasePaths(r.root.Get("servers")); paths != nil {
		return paths
	}
	return []string{""}
}

// CleanBasePath gives a path one slash in front and none behind, so the root is empty.
func CleanBasePath(path string) string {
	if path = strings.Trim(path, "/ "); path == "" {
		return ""
	}
	return "/" + path
}

func (r *reader) serverBasePaths(servers *tree.Node) []string {
	var paths []string
	for _, n := range servers.Items() {
		server := openapi3.Server{URL: n.Get("url").Text()}
		variables, err := server.ParameterNames()
		if err != nil {
			r.issue(n, nil, WholeDocument, "the server's URL cannot be read: "+err.Error())
			continue
		}
		addresses := []string{server.URL}
		for _, name := range variables {
			addresses = expand(addresses, name, n.Get("variables").Get(name))
			if len(addresses) > maxAddresses {
				r.issue(n, nil, WholeDocument, fmt.Sprintf("the server's variables give more than %d addresses, and the rest are not used", maxAddresses))
				addresses = addresses[:maxAddresses]
			}
		}
		for _, address := range addresses {
			host, path := splitServer(address)
			r.addHost(host)
			if !slices.Contains(paths, path) {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// expand puts each value of a variable into each address. One with no enum also stays in braces,
// for any one segment, unless its default has several.
func expand(addresses []string, name string, variable *tree.Node) []string {
	placeholder := "{" + name + "}"
	var values []string
	for _, n := range append([]*tree.Node{variable.Get("default")}, variable.Get("enum").Items()...) {
		if n != nil && len(values) <= maxAddresses && !slices.Contains(values, n.Text()) {
			values = append(values, n.Text())
		}
	}
	if variable.Get("enum").Len() == 0 && !strings.Contains(strings.Trim(variable.Get("default").Text(), "/"), "/") {
		values = append(values, placeholder)
	}
	var expanded []string
	for _, address := range addresses {
		for _, value := range values {
			expanded = append(expanded, strings.ReplaceAll(address, placeholder, value))
		}
	}
	return expanded
}

// splitServer parts a server's address into its host, which may be empty, and its base path.
func splitServer(address string) (host, basePath string) {
	address, _, _ = strings.Cut(address, "?")
	first, _, _ := strings.Cut(address, "/")
	switch _, authority, hasHost := strings.Cut(address, "//"); {
	case strings.HasPrefix(address, "{") && !hasHost:
		// The variable stands for the scheme, the host and any amount of the path.
		_, address, _ = strings.Cut(address, "/")
	case hasHost && (first == "" || strings.HasSuffix(first, ":")):
		host, address, _ = strings.Cut(authority, "/")
	case first == "localhost" || strings.ContainsAny(first, ".:") && strings.Trim(first, "v0123456789.") != "" || first == ".":
		// A host without its scheme, unlike the version in "v1.2/".
		host, address, _ = strings.Cut(address, "/")
	}
	return host, CleanBasePath(address)
}

func (r *reader) addHost(host string) {
	host = HostOf(host)
	// A host that is all one variable would fit every origin.
	namesNothing := strings.Trim(variable().ReplaceAllString(host, ""), ".:0123456789") == "" && strings.Contains(host, "{")
	if host != "" && !namesNothing && !slices.Contains(r.document.Hosts, host) {
		r.document.Hosts = append(r.document.Hosts, host)
	}
}

var variable = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{[^}]*\}`) })

// HostOf is the host and port of an origin, with or without a scheme, in lower case and without a default port.
func HostOf(origin string) string {
	if _, authority, hasScheme := strings.Cut(origin, "://"); hasScheme {
		origin = authority
	}
	host, _, _ := strings.Cut(strings.ToLower(origin), "/")
	return strings.TrimSuffix(strings.TrimSuffix(host, ":80"), ":443")
}

// NamesHost reports whether an origin is that of one of the document's servers.
func (d *Document) NamesHost(origin string) bool {
	host := HostOf(origin)
	return slices.ContainsFunc(d.Hosts, func(declared string) bool {
		fits, _ := path.Match(variable().ReplaceAllString(declared, "*"), host)
		return fits || declared == host
	})
}
