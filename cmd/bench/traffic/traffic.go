// Package traffic generates seeded test traffic for the benchmarks, with its document. The usual
// shape follows real fuzzing runs: about 1.8 KB an exchange in a HAR, most requests refused, and
// more than half of the reply bodies distinct.
package traffic

import (
	"fmt"
	"iter"
	"math/rand/v2"
	"net/http"
	"strconv"
	"time"

	"github.com/rejudge/rejudge/capture/run"
)

// Shape is a kind of traffic.
type Shape struct {
	Name string
	// Collections have five operations each. IDs is how many items a collection's requests choose among.
	Collections, IDs int
	// Distinct is the share of refusals that quote something unique. Items always do.
	Distinct float64
	// ListBytes is the least size of a list, and makes every request ask for one.
	ListBytes  int
	OneOfDepth int
	// AllFaulty makes every reply a 500, an undeclared status or an item off its schema.
	AllFaulty bool
}

// Usual is traffic shaped like the real runs.
func Usual() Shape { return Shape{Name: "usual", Collections: 8, IDs: 2000, Distinct: 0.5} }

// Shapes lists the usual shape and the hard ones.
func Shapes() []Shape {
	return []Shape{
		Usual(),
		{Name: "distinct-bodies", Collections: 8, IDs: 2000, Distinct: 1},
		{Name: "big-replies", Collections: 8, IDs: 2000, Distinct: 1, ListBytes: 1 << 20},
		{Name: "500-operations", Collections: 100, IDs: 2000, Distinct: 0.5},
		{Name: "deep-oneOf", Collections: 8, IDs: 2000, Distinct: 0.5, OneOfDepth: 12},
		{Name: "distinct-paths", Collections: 8, IDs: 1 << 40, Distinct: 0.5},
		{Name: "all-faulty", Collections: 8, IDs: 2000, Distinct: 1, AllFaulty: true},
	}
}

type generator struct {
	Shape
	*rand.Rand
	x run.Exchange
}

// Exchanges yields n exchanges, unmasked. Each lasts until the next.
func (s Shape) Exchanges(n int, seed uint64) iter.Seq[*run.Exchange] {
	return func(yield func(*run.Exchange) bool) {
		g := generator{Shape: s, Rand: rand.New(rand.NewPCG(seed, 1))}
		now := time.Date(2027, 1, 1, 12, 0, 0, 0, time.UTC)
		for range n {
			now = now.Add(time.Duration(200+g.IntN(1600)) * time.Microsecond)
			g.next(now)
			if !yield(&g.x) {
				return
			}
		}
	}
}

func (g *generator) next(now time.Time) {
	reuse := func(m *run.Message) run.Message {
		return run.Message{Headers: m.Headers[:0], Body: m.Body[:0], HeadersState: run.Whole, BodyState: run.Whole}
	}
	g.x = run.Exchange{
		SentAt: now, Elapsed: time.Duration(300+g.IntN(3000)) * time.Microsecond, Timed: true, Origin: Origin, Protocol: "HTTP/1.1",
		Outcome: run.Answered, Request: reuse(&g.x.Request), Reply: reuse(&g.x.Reply),
	}
	x, id, action := &g.x, 1+g.IntN(g.IDs), g.IntN(5)
	x.Status = [...]int{200, 200, 200, 200, 200, 200, 422, 422, 422, 422, 422, 422, 404, 404, 404, 401, 401, 400, 500, 405}[g.IntN(20)]
	if g.ListBytes > 0 {
		action, x.Status = 0, 200
	} else if g.AllFaulty {
		action, x.Status = g.IntN(4), [...]int{200, 400, 500}[g.IntN(3)]
	}
	x.Method, x.Target = [...]string{"GET", "POST", "GET", "PUT", "DELETE"}[action], basePath+"/c"+strconv.Itoa(g.IntN(g.Collections))
	if action == 0 {
		x.Target += "?limit=" + strconv.Itoa(1+g.IntN(50)) + "&q=" + string(g.word(nil))
	} else if action > 1 {
		x.Target += "/" + strconv.Itoa(id)
	}
	if x.Status == 405 {
		x.Method = "TRACE"
	}
	g.request()
	g.reply(action, id)
}

func (g *generator) request() {
	m := &g.x.Request
	m.Headers = append(m.Headers, "Host: 127.0.0.1:3000\r\nUser-Agent: generated/1.0\r\nAccept-Encoding: gzip, deflate, br, zstd\r\nAccept: */*\r\nConnection: keep-alive\r\n"...)
	if g.x.Status != 401 {
		m.Headers = append(m.Headers, "Authorization: Bearer throwaway-benchmark-token\r\n"...)
	}
	m.Headers = append(g.word(append(m.Headers, "X-Test-Case: "...)), "\r\n"...)
	if g.x.Method != "POST" && g.x.Method != "PUT" {
		return
	}
	m.Body = fmt.Appendf(m.Body, `{"title":"%s","rank":%d.5,"tags":["%s"]}`, g.word(nil), g.IntN(100), g.word(nil))
	if g.x.Status == 422 || g.IntN(50) == 0 {
		m.Body = fmt.Appendf(m.Body[:0], `{"title":%d}`, g.IntN(1000))
	}
	m.Headers = fmt.Appendf(m.Headers, "Content-Type: application/json\r\nContent-Length: %d\r\n", len(m.Body))
}

func (g *generator) reply(action, id int) {
	x, m := &g.x, &g.x.Reply
	switch {
	case x.Status != 200:
		m.Body = append(append(m.Body, `{"message":"`...), http.StatusText(x.Status)...)
		if g.Float64() < g.Distinct {
			m.Body = g.word(append(m.Body, ": cannot use "...))
		}
		m.Body = append(m.Body, `","url":"http://127.0.0.1:3000/api/swagger"}`...)
	case action == 0:
		m.Body = append(m.Body, '[')
		for items := 1 + g.IntN(4); items > 0 || len(m.Body) < g.ListBytes; items-- {
			m.Body = append(g.item(m.Body, 1+g.IntN(g.IDs)), ',')
		}
		m.Body[len(m.Body)-1] = ']'
	case action == 4:
		x.Status = 204
	default:
		if m.Body = g.item(m.Body, id); action == 1 {
			x.Status = 201
		}
	}
	x.StatusText = http.StatusText(x.Status)
	m.Headers = append(m.Headers, "Cache-Control: max-age=0, private, must-revalidate, no-transform\r\nX-Content-Type-Options: nosniff\r\nDate: "...)
	m.Headers = append(x.SentAt.AppendFormat(m.Headers, http.TimeFormat), "\r\n"...)
	if len(m.Body) > 0 {
		m.Headers = fmt.Appendf(m.Headers, "Content-Type: application/json;charset=utf-8\r\nContent-Length: %d\r\n", len(m.Body))
	}
}

func (g *generator) item(body []byte, id int) []byte {
	state := `"open"`
	if g.AllFaulty || g.ListBytes == 0 && g.IntN(20) == 0 {
		state = "null"
	}
	body = fmt.Appendf(body, `{"id":%d,"title":"%s","body":"The %s needs a closer look before the next release.","state":%s,"rank":%d.5,"locked":false,`+
		`"created_at":"2027-01-01T11:%02d:%02dZ","due":null,"colour":"%06x","tags":["bug","%s"],"owner":{"login":"tester","url":"http://127.0.0.1:3000/tester","admin":false},"part":`,
		id, g.word(nil), g.word(nil), state, g.IntN(100), g.IntN(60), g.IntN(60), g.IntN(1<<24), g.word(nil))
	for range g.OneOfDepth {
		body = append(body, `{"part":`...)
	}
	body = append(body, '7')
	for range g.OneOfDepth {
		body = append(append(append(body, `,"sort":"`...), byte('a'+g.IntN(3))), `"}`...)
	}
	return append(body, '}')
}

func (g *generator) word(text []byte) []byte {
	for bits, letters := g.Uint64(), 6+g.IntN(6); letters > 0; bits, letters = bits/26, letters-1 {
		text = append(text, byte('a'+bits%26))
	}
	return text
}
