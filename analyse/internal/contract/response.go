package contract

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/rejudge/rejudge/analyse/internal/tree"
)

func (r *reader) readResponses(o *Operation, operation *tree.Node) {
	list := operation.Get("responses")
	if list.Kind() > tree.Null {
		list = r.object(list, o, Degraded, "the list of responses")
		o.ResponsesInPart = list == nil
	}
	for status, declared := range list.Members {
		if strings.HasPrefix(status, "x-") {
			continue
		}
		response := &Response{Status: status}
		var ok bool
		if response.low, response.high, ok = statusRange(status); !ok {
			o.ResponsesInPart = true
			r.issue(declared, o, Degraded, fmt.Sprintf(`%q is neither a status code, a range such as 4XX, nor "default"`, status))
			continue
		}
		o.Responses = append(o.Responses, response)
		if declared.Kind() == tree.Null {
			continue
		}
		n := r.object(declared, o, Degraded, "the response")
		if n == nil {
			response.Unreadable, o.ResponsesInPart = true, true
			continue
		}
		r.readResponse(o, operation, response, n)
	}
}

func (r *reader) readResponse(o *Operation, operation *tree.Node, response *Response, n *tree.Node) {
	if !r.swagger {
		response.Content = r.content(o, n.Get("content"))
	} else if n.Get("schema").Kind() > tree.Null {
		var media Media
		r.readSchemas(&media, n)
		response.Content = sameContent(r.swaggerTypes(operation, "produces"), media)
	}
	for name, declared := range n.Get("headers").Members {
		if strings.EqualFold(name, "Content-Type") {
			// OpenAPI says to ignore it, since the response's media types say the same.
			continue
		}
		if header := r.object(declared, o, LeftOut, "the header"); header != nil {
			response.Headers = append(response.Headers, r.parameter(name, "header", header))
		}
	}
}

func statusRange(key string) (low, high int, ok bool) {
	if key == "default" {
		return 0, 999, true
	}
	if len(key) != 3 || key[0] < '1' || key[0] > '9' {
		return 0, 0, false
	}
	if strings.EqualFold(key[1:], "XX") {
		low = 100 * int(key[0]-'0')
		return low, low + 99, true
	}
	code, err := strconv.Atoi(key)
	return code, code, err == nil
}
