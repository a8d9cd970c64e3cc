package report

import (
	"slices"

	"github.com/rejudge/rejudge/capture/mask"
)

// EndpointsListed is the most unmatched endpoints that a report lists.
const EndpointsListed = 1000

// Endpoint is the requests that fit no operation and share a method and a path, with its identifiers folded.
type Endpoint struct {
	Endpoint string `json:"endpoint"`
	Requests int64  `json:"requests"`
	Replies  Tally  `json:"replies"`
	Statuses []int  `json:"statuses,omitempty"`
}

// EndpointRow counts the requests to one unmatched endpoint with one status, which is 0 if none came.
type EndpointRow struct {
	Endpoint string
	Status   int
	Count    int64
}

func unmatchedEndpoints(rows []EndpointRow) []Endpoint {
	endpoints, positions := []Endpoint{}, map[[2]string]int{}
	for _, row := range rows {
		name := shareEndpoint("", row.Endpoint)
		e := rowFor(&endpoints, positions, [2]string{name}, Endpoint{Endpoint: name, Replies: Tally{ByClass{}}})
		e.Requests += row.Count
		e.Replies.ByClass[Class(row.Status)] += row.Count
		e.Statuses = withStatus(e.Statuses, row.Status)
	}
	return endpoints
}

// shareEndpoint masks an endpoint that comes from the recording and not from the document.
func shareEndpoint(operation, endpoint string) string {
	if operation != "" {
		return endpoint
	}
	return mask.ShareText(endpoint)
}

// withStatus adds a status to a rising list of distinct ones, unless it stands for no reply.
func withStatus(statuses []int, status int) []int {
	at, listed := slices.BinarySearch(statuses, status)
	if listed || status == 0 {
		return statuses
	}
	return slices.Insert(statuses, at, status)
}

// endpoint is "METHOD /template", or the name of an operation that only the recording names.
func (o Operation) endpoint() string {
	if o.Method == "" {
		return string(o.Name)
	}
	return o.Method + " " + o.Path
}
