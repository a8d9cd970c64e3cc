//go:build unix

package main

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// workload is a schema for a list, and a way to make its items.
type workload struct {
	name, schema string
	item         func(*rand.Rand) string
}

// bodies makes distinct lists of about the given size.
func (w workload) bodies(size int) []string {
	random := rand.New(rand.NewPCG(1, uint64(size)))
	bodies := make([]string, 200)
	for i := range bodies {
		body := "[" + w.item(random)
		for item := w.item(random); len(body)+len(item)/2 < size; item = w.item(random) {
			body += "," + item
		}
		bodies[i] = body + "]"
	}
	return bodies
}

const (
	typed = `{"type": "object", "required": ["id", "title", "state"], "properties": {
		"id": {"type": "integer"}, "uuid": {"type": "string"}, "title": {"type": "string"}, "state": {"type": "string"},
		"score": {"type": "number"}, "locked": {"type": "boolean"}, "created_at": {"type": "string", "format": "date-time"},
		"closed_at": {"type": "string", "nullable": true}, "labels": {"type": "array", "items": {"type": "string"}},
		"user": {"type": "object", "properties": {"id": {"type": "integer"}, "login": {"type": "string"}, "url": {"type": "string"}}}}}`
	constrained = `{"type": "object", "required": ["id", "title", "state"], "additionalProperties": false, "properties": {
		"id": {"type": "integer", "minimum": 1}, "uuid": {"type": "string", "pattern": "^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$"},
		"title": {"type": "string", "minLength": 1, "maxLength": 200}, "state": {"type": "string", "enum": ["open", "closed"]},
		"score": {"type": "number", "minimum": 0, "maximum": 100}, "locked": {"type": "boolean"}, "created_at": {"type": "string"},
		"closed_at": {"type": "string", "nullable": true}, "labels": {"type": "array", "maxItems": 10, "items": {"type": "string"}},
		"user": {"type": "object", "required": ["login"], "properties": {"id": {"type": "integer"},
			"login": {"type": "string", "pattern": "^[a-z][a-z0-9-]*$"}, "url": {"type": "string"}}}}}`
	inherited = `{"allOf": [{"type": "object", "required": ["id"], "properties": {"id": {"type": "integer"}}}, ` + typed + `]}`
	chosen    = `{"oneOf": [{"allOf": [{"properties": {"state": {"enum": ["open"]}}}, ` + typed + `]},
		{"allOf": [{"properties": {"state": {"enum": ["closed"]}}}, ` + typed + `]}]}`
)

func workloads() []workload {
	list := func(item string) string { return `{"type": "array", "items": ` + item + "}" }
	inOrder := func(r *rand.Rand) string { return "{" + strings.Join(members(r), ",") + "}" }
	// A server writes its members in one order, which need not be the document's.
	reordered := func(r *rand.Rand) string {
		all := members(r)
		rand.New(rand.NewPCG(2, 2)).Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
		return "{" + strings.Join(all, ",") + "}"
	}
	return []workload{
		{"types", list(typed), inOrder},
		{"types, members in another order", list(typed), reordered},
		{"patterns, enums and bounds", list(constrained), reordered},
		{"allOf", list(inherited), reordered},
		{"oneOf of allOf", list(chosen), reordered},
	}
}

func members(r *rand.Rand) []string {
	words := func(n int, separator string) string {
		chosen := make([]string, n)
		for i := range chosen {
			chosen[i] = []string{"crash", "on", "empty", "list", "when", "saving", "the", "settings", "page", "upgrade"}[r.IntN(10)]
		}
		return strings.Join(chosen, separator)
	}
	login := fmt.Sprint("user-", r.IntN(5000))
	return []string{
		fmt.Sprintf(`"id":%d`, 1+r.IntN(1e6)),
		fmt.Sprintf(`"uuid":"%08x-%04x-%04x-%04x-%012x"`, r.Uint32(), r.IntN(1<<16), r.IntN(1<<16), r.IntN(1<<16), r.Int64N(1<<48)),
		fmt.Sprintf(`"title":"%s"`, words(3+r.IntN(9), " ")),
		fmt.Sprintf(`"state":"%s"`, []string{"open", "closed"}[r.IntN(2)]),
		fmt.Sprintf(`"score":%.2f`, 100*r.Float64()),
		fmt.Sprintf(`"locked":%t`, r.IntN(2) == 0),
		fmt.Sprintf(`"created_at":"2026-%02d-%02dT%02d:%02d:00Z"`, 1+r.IntN(12), 1+r.IntN(28), r.IntN(24), r.IntN(60)),
		`"closed_at":null`,
		fmt.Sprintf(`"labels":["%s"]`, words(1+r.IntN(3), `","`)),
		fmt.Sprintf(`"user":{"id":%d,"login":"%s","url":"https://example.com/users/%[2]s"}`, r.IntN(5000), login),
	}
}
