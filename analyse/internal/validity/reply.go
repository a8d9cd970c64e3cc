package validity

import (
	"strings"

	"github.com/rejudge/rejudge/analyse/internal/contract"
	"github.com/rejudge/rejudge/analyse/internal/schema"
	"github.com/rejudge/rejudge/capture/run"
)

// CheckReplyHeaders judges the headers that a response declares, as it would a request's. As in the rest
// of a reply, formats are not asserted. name is that of the first header at fault.
func (c *Checker) CheckReplyHeaders(response *contract.Response, reply *run.Message) (_ Judgement, name string) {
	c.begin(schema.Reply)
	for _, header := range response.Headers {
		if strings.EqualFold(header.Name, "Set-Cookie") && reply.Headers.Get(header.Name) != nil {
			// Each line is another cookie, and one schema cannot say which it describes.
			continue
		}
		c.headerParameter(header, c.shapeOf(header.Schema), reply)
		if c.judgement.Verdict == Invalid {
			return c.judgement, header.Name
		}
	}
	return c.judgement, ""
}
