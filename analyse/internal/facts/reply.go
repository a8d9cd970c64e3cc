package facts

import (
	"slices"
	"strings"

	"github.com/rejudge/rejudge/analyse/internal/contract"
	"github.com/rejudge/rejudge/analyse/internal/schema"
	"github.com/rejudge/rejudge/capture/run"
)

// replyFacts is how a reply stands to what its operation declares.
type replyFacts struct {
	brokeHTTP                                             truth
	hasBody, requestTypeAccepted, statusDeclared, inPart  truth
	contentType, declaredStatuses, typeFit, declaredTypes string
	shape                                                 shapeVerdict
}

type replyReader struct {
	replyFacts
	replyTypes, requestTypes lastText
	lastTypes                mediaTypes
	statuses                 map[*contract.Operation]string
	types                    map[*contract.Response]string
	validator                schema.Validator
	remembered               []rememberedShape
}

func replyProbe(*setting) ([]column, func(*subject)) {
	r := &replyReader{
		lastTypes: mediaTypes{},
		statuses:  map[*contract.Operation]string{},
		types:     map[*contract.Response]string{},
	}
	return []column{
		flag("response_has_body", "Whether the reply had a byte of body; NULL if the recording does not show.", &r.hasBody),
		text("content_type", "The reply's first Content-Type.", &r.contentType),
		flag("request_type_accepted", "False if the request's body went under a media type that its operation does not take.", &r.requestTypeAccepted),
		flag("request_broke_http", "For a 400, whether a header of the request held a control character.", &r.brokeHTTP),
		flag("status_declared", "Whether the operation has a response for the status: by code, range or default.", &r.statusDeclared),
		text("declared_statuses", "Where it has none, those that it does declare.", &r.declaredStatuses),
		flag("responses_in_part", "Whether one of the operation's responses could not be read.", &r.inPart),
		text("type_fit", "How the Content-Type stands to that response: fits, misses, noneListed or unknown.", &r.typeFit),
		text("declared_types", "Where it misses, the media types that the response lists.", &r.declaredTypes),
		text("shape", "valid, invalid, malformed (not JSON), or the reason why the body was not validated; NULL if there is nothing to validate.", &r.shape.word),
		text("violation", "The first place where an invalid body is off its schema.", &r.shape.violation),
		text("violation_cause", "The place in the document and the keyword that it breaks there.", &r.shape.cause),
	}, r.observe
}

func (r *replyReader) observe(s *subject) {
	r.replyFacts = replyFacts{}
	if s.Status == 0 {
		return
	}
	r.hasBody, r.contentType = replyHasBody(s.Exchange), r.replyTypes.of(s.Reply.Headers.Get("Content-Type"))
	if s.Status == 400 {
		r.brokeHTTP = known(slices.ContainsFunc(s.Request.Headers, isForbiddenInHeaders))
	}
	if s.operation == nil {
		return
	}
	response := s.operation.Response(s.Status)
	r.statusDeclared, r.inPart, r.requestTypeAccepted = known(response != nil), known(s.operation.ResponsesInPart), r.accepted(s)
	if response == nil {
		r.declaredStatuses = listOnce(r.statuses, s.operation, s.operation.Responses, func(r *contract.Response) string { return r.Status })
		return
	}
	media, typeUnknown := response.Media(r.contentType), r.contentType == "" && !s.Reply.HeadersState.Complete()
	switch {
	case media != nil || response.ListsAny():
		r.typeFit = "fits"
	case len(response.Content) == 0:
		r.typeFit = "noneListed"
	case typeUnknown:
		r.typeFit = "unknown"
	default:
		r.typeFit, r.declaredTypes = "misses", listOnce(r.types, response, response.Content, func(m *contract.Media) string { return m.Name })
	}
	switch {
	case s.Outcome != run.Answered || r.hasBody == no:
	case len(response.Content) == 0:
		if r.hasBody == yes {
			r.shape.word = "noShapeDeclared"
		}
	case typeUnknown:
		r.shape.word = "headersNotRecorded"
	case media != nil:
		r.shape = r.judgeBody(s, response, media)
	case slices.ContainsFunc(response.Content, func(m *contract.Media) bool { return m.Schema != nil || m.Item != nil }):
		r.shape.word = "typeNotDeclared"
	}
	s.shape = r.shape
}

// listOnce joins the names of some items, and remembers the result.
func listOnce[K comparable, T any](made map[K]string, key K, items []T, name func(T) string) string {
	list, found := made[key]
	if !found {
		names := make([]string, len(items))
		for i, item := range items {
			names[i] = name(item)
		}
		list = strings.Join(names, ", ")
		made[key] = list
	}
	return list
}

func (r *replyReader) accepted(s *subject) truth {
	if s.operation.Body == nil {
		return yes
	}
	has := requestHasBody(s.Exchange)
	if has == no {
		return yes
	}
	switch sent := r.requestTypes.of(s.Request.Headers.Get("Content-Type")); {
	case sent == "" && s.Request.HeadersState == run.NotRecorded:
		return unknown
	case sent == "" || s.operation.Body.Media(sent) != nil:
		return yes
	case has == unknown:
		return unknown
	}
	return no
}

func isForbiddenInHeaders(c byte) bool {
	return c < ' ' && c != '\t' && c != '\r' && c != '\n' || c == 0x7f
}
