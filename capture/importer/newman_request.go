package importer

import (
	"bytes"

	"github.com/rejudge/rejudge/capture/run"
)

func readNewmanRequest(b *batch, x *run.Exchange) string {
	c, m := &b.json, &x.Request
	var method, url, body []byte
	exact := true
	for more := c.Object(); more; more = c.More() {
		switch string(c.Key()) {
		case "method":
			method = c.String()
		case "url":
			url = readNewmanURL(b)
		case "header":
			b.readHeaderList(m)
		case "body":
			body, exact = readNewmanBody(b)
		default:
			c.Skip()
		}
	}
	switch f := framingOf(m.Headers); {
	case f.length == 0 || f.length < 0 && !f.chunked && m.Headers.Get("Host") != nil:
		// These are the headers as sent, and they announce no body: newman drops that of a GET.
		m.BodyState = run.Whole
	case exact && f.length < 0 || int64(len(body)) == f.length:
		f.setDecoded(m, body)
	case len(body) > 0:
		// It strips comments from JSON as it sends it, and records the text with them.
		m.Body, m.BodyState = body, run.Lossy
	default:
		m.FullLength = max(f.length, 0)
	}
	return b.setRequestLine(x, method, url)
}

func readNewmanBody(b *batch) (body []byte, exact bool) {
	c := &b.json
	var mode, raw, form []byte
	for more := c.Object(); more; more = c.More() {
		switch string(c.Key()) {
		case "mode":
			mode = c.String()
		case "raw":
			raw = c.String()
		case "urlencoded":
			form = b.readForm()
		default:
			c.Skip()
		}
	}
	switch string(mode) {
	case "", "raw":
		return raw, true
	case "urlencoded":
		return form, false
	}
	return nil, false
}

// readNewmanURL joins a URL's parts, which are recorded as sent: resolved and percent-encoded.
func readNewmanURL(b *batch) []byte {
	c := &b.json
	if c.Peek() == '"' {
		return withoutFragment(c.String())
	}
	scheme := []byte("http")
	var host, port, path, query []byte
	for more := c.Object(); more; more = c.More() {
		switch string(c.Key()) {
		case "protocol":
			scheme = c.String()
		case "port":
			port = append([]byte{':'}, c.Scalar()...)
		case "host":
			host = readJoined(b, '.')
		case "path":
			path = readJoined(b, '/')
		case "query":
			query = readNewmanQuery(b)
		default:
			c.Skip()
		}
	}
	if len(host) == 0 {
		return nil
	}
	return bytes.Join([][]byte{scheme, []byte("://"), host, port, []byte("/"), path, query}, nil)
}

func readJoined(b *batch, joint byte) (joined []byte) {
	c := &b.json
	if c.Peek() == '"' {
		return bytes.TrimPrefix(c.String(), []byte("/"))
	}
	for more := c.Array(); more; {
		if joined, more = append(joined, c.Scalar()...), c.Next(); more {
			joined = append(joined, joint)
		}
	}
	return joined
}

func readNewmanQuery(b *batch) (query []byte) {
	joint := byte('?')
	for more := b.json.Array(); more; more = b.json.Next() {
		if name, value, enabled := b.readPair(); enabled {
			if query, joint = append(append(query, joint), name...), '&'; value != nil {
				query = append(append(query, '='), value...)
			}
		}
	}
	return query
}
