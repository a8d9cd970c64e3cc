package mask

import "bytes"

// protocolList finds a token in a list of WebSocket protocols, which is the only header that a browser lets a page
// set there. The token follows a name, as in `access_token, abc` and `bearer.abc`, or is known by its shape.
// The list may go on over several header lines.
type protocolList struct {
	// afterName means that the last protocol was the name of a secret.
	afterName bool
}

func (l *protocolList) read(r *reader, text []byte, at span) {
	text = text[:at.end]
	for start := at.start; start < at.end; {
		end := until(text, start, ",")
		item := span{start, end}.trimmed(text)
		protocol := item.of(text)
		isScheme := isOneOf(protocol, authSchemes...)
		token := span{item.start + afterDottedName(protocol), item.end}
		switch {
		case l.afterName && !isScheme:
			r.add(place{span: item, value: protocol, role: secret})
		case token.start > item.start:
			r.add(place{span: token, value: token.of(text), role: secret})
		default:
			r.within(text, item, nil, func(r *reader, protocol []byte) { r.shapesAs(protocol, secret) })
		}
		l.afterName = isScheme || namesToken(protocol)
		start = end + 1
	}
}

func namesToken(name []byte) bool { return meaningOf(name).inHead >= secret }

// afterDottedName returns where the token begins in a protocol such as bearer.k8s.io.TOKEN, and 0 if it has none.
func afterDottedName(protocol []byte) int {
	start, named := 0, false
	for part := range bytes.SplitSeq(protocol, []byte(".")) {
		if named && looksGenerated(part) {
			return start
		}
		named = named || namesToken(part)
		start += len(part) + 1
	}
	return 0
}
