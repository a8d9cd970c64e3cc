// Package demo is Toolshed, a small API through which neighbours lend each other tools, and a client
// that exercises it. testdata/demo/openapi.yaml describes the API.
//
// With every switch off the API is correct. Each switch plants one fault and states the findings
// that it should give, which makes the pair a test of the rules. The API keeps its data in memory
// and only imitates injection: there is no database to attack.
package demo

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"
)

// BasePath is the prefix of every path of the API.
const BasePath = "/v1"

// Members are the API's users. The first is a steward, who may read reports.
var Members = []string{"alice", "bob", "carol"}

// Token returns a member's bearer token.
func Token(member string) string { return "demo-token-of-" + member }

// maxBody is the longest request body that the API reads.
const maxBody = 1024

// operation is one method of one path.
type operation struct {
	name   string
	public bool
	handle func(*call) *reply
}

// call is a request on its way through an operation.
type call struct {
	*http.Request
	body []byte
	// member is empty unless the request has a good token.
	member string
	// switches are those that are on for this operation.
	switches []Switch
}

// has reports whether the named switch is on for the call's operation.
func (c *call) has(name string) bool {
	return slices.ContainsFunc(c.switches, func(s Switch) bool { return s.Name == name })
}

type server struct {
	// One lock for all data makes each request atomic, so clients race only on the wire.
	mu       sync.Mutex
	switches map[string][]Switch
}

// New returns a fresh API with the named switches on.
func New(switches ...string) (http.Handler, error) {
	s := &server{switches: map[string][]Switch{}}
	for _, name := range switches {
		on, err := find(name)
		if err != nil {
			return nil, err
		}
		s.switches[on.Operation] = append(s.switches[on.Operation], on)
	}
	mux := http.NewServeMux()
	for path, methods := range newShed().routes() {
		mux.HandleFunc(BasePath+path, func(w http.ResponseWriter, r *http.Request) { s.serve(w, r, methods) })
	}
	mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		problem(http.StatusNotFound, "no such path").write(w)
	})
	return mux, nil
}

func (s *server) serve(w http.ResponseWriter, r *http.Request, methods map[string]operation) {
	body, err := io.ReadAll(io.LimitReader(r.Body, maxBody+1))
	if err != nil {
		problem(http.StatusBadRequest, "the body broke off").write(w)
		return
	}
	op, declared := methods[r.Method]
	if r.Method == http.MethodHead {
		op, declared = methods[http.MethodGet]
	}
	c := &call{Request: r, body: body, switches: s.switches[op.name]}
	for _, member := range Members {
		if r.Header.Get("Authorization") == "Bearer "+Token(member) {
			c.member = member
		}
	}
	anonymous := r.Header.Get("Authorization") == ""
	if anonymous && (c.has(anonymousReport) || c.has(anonymousDelete) || c.has(anonymousList)) {
		c.member = Members[0]
	}

	var answer *reply
	switch {
	case !declared:
		answer = otherMethod(r.Method, methods)
	case c.member == "" && !op.public:
		answer = unauthorised()
	default:
		s.mu.Lock()
		answer = op.handle(c)
		s.mu.Unlock()
	}
	for _, on := range c.switches {
		if on.spoil != nil {
			on.spoil(c, answer)
		}
	}
	answer.write(w)
}

// otherMethod answers a method that the document does not declare for the path.
func otherMethod(method string, methods map[string]operation) *reply {
	answer := problem(http.StatusMethodNotAllowed, "this path does not take "+method)
	if method == http.MethodOptions {
		answer = respond(http.StatusNoContent, "", nil)
	}
	allowed := append(slices.Sorted(maps.Keys(methods)), http.MethodHead, http.MethodOptions)
	answer.header.Set("Allow", strings.Join(allowed, ", "))
	return answer
}

type reply struct {
	status int
	header http.Header
	body   []byte
}

func hardening() http.Header {
	return http.Header{
		"Cache-Control":           {"no-store"},
		"Content-Security-Policy": {"default-src 'none'; frame-ancestors 'none'"},
		"X-Content-Type-Options":  {"nosniff"},
	}
}

func respond(status int, contentType string, body []byte) *reply {
	answer := &reply{status: status, header: hardening(), body: body}
	if contentType != "" {
		answer.header.Set("Content-Type", contentType)
	}
	return answer
}

// encode is for the package's own values, which always have a JSON form.
func encode[T object | []object](value T) []byte {
	body, _ := json.Marshal(value)
	return body
}

func problem(status int, detail string) *reply {
	return respond(status, "application/problem+json", encode(object{"status": status, "detail": detail}))
}

func unauthorised() *reply {
	answer := problem(http.StatusUnauthorized, "send a member's token")
	answer.header.Set("WWW-Authenticate", `Bearer realm="toolshed"`)
	return answer
}

func (r *reply) write(w http.ResponseWriter) {
	if r.status == http.StatusNoContent && len(r.body) > 0 {
		r.writeRaw(w)
		return
	}
	maps.Copy(w.Header(), r.header)
	w.WriteHeader(r.status)
	_, _ = w.Write(r.body) // A client that has left needs no reply.
}

// writeRaw sends a 204 with a body, which net/http refuses to do.
func (r *reply) writeRaw(w http.ResponseWriter) {
	conn, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		w.WriteHeader(r.status)
		return
	}
	defer func() { _ = conn.Close() }()
	var head strings.Builder
	_ = r.header.Write(&head) // A strings.Builder never fails.
	_, _ = fmt.Fprintf(conn, "HTTP/1.1 204 No Content\r\n%sContent-Length: %d\r\nConnection: close\r\n\r\n%s",
		head.String(), len(r.body), r.body)
}

// Serve starts a fresh API on a port of 127.0.0.1, or on any free one if port is 0. It serves until
// ctx ends.
func Serve(ctx context.Context, port uint16, switches ...string) (origin string, err error) {
	api, err := New(switches...)
	if err != nil {
		return "", err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", fmt.Sprint("127.0.0.1:", port))
	if err != nil {
		return "", err
	}
	server := &http.Server{Handler: api, ReadHeaderTimeout: time.Minute}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	go func() { _ = server.Serve(listener) }()
	return "http://" + listener.Addr().String(), nil
}
