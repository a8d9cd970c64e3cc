package message

import "strings"

// genericWords are those of the reason phrases of 5xx, and of what web servers and frameworks say when they are told
// to give nothing away, and of a null pointer with no frame to place it. A message that is taken for specific by
// mistake makes one problem of several operations, and a suppression of it then hides them all.
var genericWords = set(`
	internal server error errors exception failure failed fail fault unknown unexpected unhandled generic general
	bad gateway service unavailable timeout time-out not implemented http status code
	a an the this that it its is was were has have had be been being there we our us you your they to of on in for
	and or as so with at by while if either but no any more about please sorry oops
	something went wrong occurred occured happened encountered problem try again later retry contact support
	administrator admin team developers informed notified programmatic request requests processing process handling
	unable complete could overloaded application temporarily currently available message see check log logs details
	information reference id trace type whitelabel page explicit mapping are seeing fallback null none blank
	nginx apache ubuntu debian openresty cloudflare https www tools ietf org html
	rfc-editor rfc datatracker doc utc gmt
	re owner misconfiguration webmaster localhost inform them time actions performed just before may
	returned broken let know what doing when will fix soon possible inconvenience caused
	runtime panic invalid memory address nil pointer dereference java lang system object set instance`)

// isGeneric reports whether the words would fit any failure. A code counts for nothing: many an API has one for
// "anything else".
func isGeneric(words []word) bool {
	for _, w := range words {
		if w.isCode {
			continue
		}
		for part := range strings.FieldsFuncSeq(strings.ToLower(apart(w.text)), isJoiner) {
			if !genericWords[part] && !genericWords[strings.ToLower(w.text)] {
				return false
			}
		}
	}
	return true
}

func isJoiner(c rune) bool { return c == '_' || c == '-' }

// apart writes InternalServerError as Internal_Server_Error.
func apart(name string) string {
	var out strings.Builder
	for i := range len(name) {
		if i > 0 && 'A' <= name[i] && name[i] <= 'Z' && 'a' <= name[i-1] && name[i-1] <= 'z' {
			out.WriteByte('_')
		}
		out.WriteByte(name[i])
	}
	return out.String()
}
