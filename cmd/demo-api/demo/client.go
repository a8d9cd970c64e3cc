package demo

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

// Strategy is how the client chooses what to send.
type Strategy string

// The strategies.
const (
	// Thorough runs each scenario once and alone, which meets every fault, and then mixes them.
	Thorough Strategy = "thorough"
	// Stateful mostly follows resources from their creation to their deletion.
	Stateful Strategy = "stateful"
	// Stateless mostly sends single requests, many of them invalid.
	Stateless Strategy = "stateless"
)

// Traffic says what Drive sends. The zero value runs each scenario once.
type Traffic struct {
	Strategy Strategy
	// Seed fixes each client's choices. The ids and the interleaving still differ between runs.
	Seed uint64
	// Requests is the count after which no scenario is begun.
	Requests int
	// Clients is how many send at once; 4 by default.
	Clients int
	// Sleep is how long the SQL probe asks for; 5 s by default.
	Sleep time.Duration
	// Patience is how long a client waits for a reply; 10 s by default.
	Patience time.Duration
}

// Drive sends traffic to the demo API at origin, such as http://127.0.0.1:8080, and returns how many
// requests it sent. A reply that never comes is no error, but an API that cannot be reached is.
func Drive(ctx context.Context, origin string, t Traffic) (int, error) {
	mix, known := mixes()[cmp.Or(t.Strategy, Thorough)]
	if !known {
		return 0, fmt.Errorf("there is no strategy %q: use %s, %s or %s", t.Strategy, Thorough, Stateful, Stateless)
	}
	t.Clients, t.Sleep = cmp.Or(t.Clients, 4), cmp.Or(t.Sleep, 5*time.Second)
	transport := &http.Transport{MaxIdleConnsPerHost: t.Clients, DisableCompression: true}
	defer transport.CloseIdleConnections()
	var sent atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	newClient := func(number int) *client {
		return &client{
			ctx: ctx, origin: strings.TrimSuffix(origin, "/"), sent: &sent, sleep: t.Sleep,
			http:   &http.Client{Transport: transport, Timeout: cmp.Or(t.Patience, 10*time.Second)},
			random: rand.New(rand.NewPCG(t.Seed, uint64(number))),
		}
	}

	if cmp.Or(t.Strategy, Thorough) == Thorough {
		c := newClient(0)
		for _, play := range slices.Concat(singles(), sequences(), []scenario{slowRequests}) {
			play(c)
		}
		if c.err != nil {
			return int(sent.Load()), c.err
		}
	}
	for number := range t.Clients {
		group.Go(func() error {
			c := newClient(number + 1)
			for c.err == nil && sent.Load() < int64(t.Requests) {
				pick(c, mix...)(c)
			}
			return c.err
		})
	}
	err := group.Wait()
	return int(sent.Load()), err
}

// mixes lists each strategy's scenarios; one listed twice is chosen twice as often.
func mixes() map[Strategy][]scenario {
	return map[Strategy][]scenario{
		Thorough:  slices.Concat(singles(), sequences(), slices.Repeat([]scenario{shareShelf}, 6)),
		Stateful:  append(sequences(), browse),
		Stateless: append(slices.Repeat(singles(), 3), borrow),
	}
}

// client sends one request at a time. After its first error it sends nothing, so that scenarios
// need not check for one.
type client struct {
	ctx    context.Context
	http   *http.Client
	origin string
	random *rand.Rand
	sleep  time.Duration
	sent   *atomic.Int64
	err    error
}

func pick[T any](c *client, choices ...T) T { return choices[c.random.IntN(len(choices))] }

// answer is what scenarios use of a reply.
type answer struct {
	etag, location string
	// id is that of the resource in the body, if there is one.
	id string
}

// send makes a request as a member, or with no token if member is empty. Headers are pairs of name
// and value.
func (c *client) send(member, method, path string, body object, headers ...string) answer {
	var payload []byte
	if body != nil {
		// Markup must reach the API as it is written, which json.Marshal would not allow.
		var buffer bytes.Buffer
		encoder := json.NewEncoder(&buffer)
		encoder.SetEscapeHTML(false)
		c.err = errors.Join(c.err, encoder.Encode(body))
		payload = bytes.TrimSpace(buffer.Bytes())
	}
	return c.sendBytes(member, method, path, payload, headers...)
}

func (c *client) sendBytes(member, method, path string, body []byte, headers ...string) answer {
	request, err := http.NewRequestWithContext(c.ctx, method, c.origin+BasePath+path, bytes.NewReader(body))
	if c.err = cmp.Or(c.err, err); c.err != nil {
		return answer{}
	}
	request.Header.Set("User-Agent", "demo-api")
	if member != "" {
		request.Header.Set("Authorization", "Bearer "+Token(member))
	}
	if len(body) > 0 {
		request.Header.Set("Content-Type", mediaType(method))
	}
	for pair := range slices.Chunk(headers, 2) {
		if pair[1] != "" {
			request.Header.Set(pair[0], pair[1])
		}
	}
	c.sent.Add(1)
	response, err := c.http.Do(request)
	if err != nil {
		if failure, ok := errors.AsType[*net.OpError](err); ok && failure.Op == "dial" || c.ctx.Err() != nil {
			c.err = err
		}
		return answer{}
	}
	defer func() { _ = response.Body.Close() }()
	// Many replies have no id, and a faulty one may be anything.
	var resource struct{ ID json.RawMessage }
	content, _ := io.ReadAll(response.Body)
	_ = json.Unmarshal(content, &resource)
	return answer{
		etag:     response.Header.Get("ETag"),
		location: strings.TrimPrefix(response.Header.Get("Location"), BasePath),
		id:       strings.Trim(string(resource.ID), `"`),
	}
}
