package contract

import (
	"fmt"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/rejudge/rejudge/analyse/internal/tree"
)

// maxAddresses bounds the combinations of one server's variables.
const maxAddresses = 1024

func (r *reader) documentBasePaths() []string {
	if r.swagger {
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
			if path := pathOfServer(address); !slices.Contains(paths, path) {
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

// pathOfServer drops the scheme and the host, which a recording seldom shares with the document.
func pathOfServer(address string) string {
	address, _, _ = strings.Cut(address, "?")
	first, _, _ := strings.Cut(address, "/")
	switch _, authority, hasHost := strings.Cut(address, "//"); {
	case strings.HasPrefix(address, "{") && !hasHost:
		// The variable stands for the scheme, the host and any amount of the path.
		_, address, _ = strings.Cut(address, "/")
	case hasHost && (first == "" || strings.HasSuffix(first, ":")):
		_, address, _ = strings.Cut(authority, "/")
	case first == "localhost" || strings.ContainsAny(first, ".:") && strings.Trim(first, "v0123456789.") != "" || first == ".":
		// A host without its scheme, unlike the version in "v1.2/".
		_, address, _ = strings.Cut(address, "/")
	}
	return CleanBasePath(address)
}
