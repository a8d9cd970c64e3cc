package importer

import (
	"bytes"
	"strings"
)

// readNewmanURL joins a URL's parts, and encodes what newman encodes before it sends.
func readNewmanURL(b *batch) []byte {
	c := &b.json
	if c.Peek() == '"' {
		return withoutFragment(c.String())
	}
	scheme := []byte("http")
	var host, port, query []byte
	var path [][]byte
	var variables map[string][]byte
	for more := c.Object(); more; more = c.More() {
		switch string(c.Key()) {
		case "protocol":
			scheme = c.String()
		case "port":
			port = c.Scalar()
		case "host":
			host = bytes.Join(readParts(b), []byte("."))
		case "path":
			path = readParts(b)
		case "query":
			query = readNewmanQuery(b)
		case "variable":
			for more := c.Array(); more; more = c.Next() {
				if name, value, _ := b.readPair(); len(value) > 0 {
					if variables == nil {
						variables = map[string][]byte{}
					}
					variables[":"+string(name)] = value
				}
			}
		default:
			c.Skip()
		}
	}
	if len(host) == 0 {
		return nil
	}
	return b.build(func(out []byte) []byte {
		if out = append(append(append(out, scheme...), "://"...), host...); len(port) > 0 {
			out = append(append(out, ':'), port...)
		}
		for _, segment := range path {
			// A variable's name ends at a dot, as in :id.json.
			name := indexOrEnd(segment, '.')
			if out = append(out, '/'); variables[string(segment[:name])] != nil {
				out, segment = appendEscaped(out, variables[string(segment[:name])], pathEscapes), segment[name:]
			}
			out = appendEscaped(out, segment, pathEscapes)
		}
		return append(out, query...)
	})
}

// Besides these, controls, the space and everything past ASCII are percent-encoded.
const (
	pathEscapes  = "\"<>`#?{}"
	queryEscapes = "\"#'<>&"
)

func readParts(b *batch) [][]byte {
	c := &b.json
	if c.Peek() == '"' {
		return [][]byte{bytes.TrimPrefix(c.String(), []byte("/"))}
	}
	parts := make([][]byte, 0, 8)
	for more := c.Array(); more; more = c.Next() {
		parts = append(parts, c.Scalar())
	}
	return parts
}

func readNewmanQuery(b *batch) (query []byte) {
	joint := byte('?')
	for more := b.json.Array(); more; more = b.json.Next() {
		if name, value, enabled := b.readPair(); enabled {
			if query, joint = appendEscaped(append(query, joint), name, queryEscapes+"="), '&'; value != nil {
				query = appendEscaped(append(query, '='), value, queryEscapes)
			}
		}
	}
	return query
}

func appendEscaped(out, text []byte, also string) []byte {
	const digits = "0123456789ABCDEF"
	for _, c := range text {
		if c <= ' ' || c > '~' || strings.IndexByte(also, c) >= 0 {
			out = append(out, '%', digits[c>>4], digits[c&15])
		} else {
			out = append(out, c)
		}
	}
	return out
}
