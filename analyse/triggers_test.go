package analyse_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/url"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/rejudge/rejudge/analyse"
	"github.com/rejudge/rejudge/capture/fixture"
	"github.com/rejudge/rejudge/capture/run"
	"github.com/rejudge/rejudge/report"
)

const orderDocument = `
openapi: 3.0.3
info: {title: Orders, version: "1"}
components:
  schemas:
    Order:
      type: object
      properties:
        price: {type: number}
        count: {type: integer}
        name: {type: string}
        note: {type: string}
        gift: {type: boolean}
        kind: {type: string, enum: [book, toy, food]}
        tags: {type: array, items: {type: string}}
        address: {type: object, properties: {city: {type: string}, zip: {type: string}}}
paths:
  /shops: {get: {responses: {default: {description: x}}}}
`

const orderOperation = `  /shops/{shop}/orders%d:
    post:
      operationId: op%[1]d
      parameters:
        - {name: shop, in: path, required: true, schema: {type: integer}}
        - {name: limit, in: query, schema: {type: integer}}
        - {name: sort, in: query, schema: {type: string, enum: [up, down]}}
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/Order"}}}}
      responses: {default: {description: x}}
`

// shops is how many exist, numbered from 1.
const shops = 30

// order is a request as a fuzzer makes it. Its values go by the names of their inputs.
type order map[string]any

func newOrder(random *rand.Rand) order {
	pick := func(values ...any) any { return values[random.IntN(len(values))] }
	number := func() any {
		if random.IntN(4) == 0 {
			return pick(0, -1-random.IntN(99), -1, 1<<40, nil, "ten")
		}
		return 1 + random.IntN(500)
	}
	text := func() any {
		if random.IntN(4) == 0 {
			return pick("", strings.Repeat("a", 300), "it's", "a\x00b", "é", nil, 7)
		}
		return fmt.Sprint("w", random.IntN(999))
	}
	o := order{
		"path.shop": 1 + random.IntN(shops+5), "query.limit": pick(0, -5, 10, 20, 50), "query.sort": pick("up", "down"),
		"body.price": number(), "body.count": number(), "body.name": text(), "body.note": text(),
		"body.gift": pick(true, false), "body.kind": pick("book", "toy", "food"), "body.tags[]": text(),
		"body.address.city": text(), "body.address.zip": text(),
	}
	// Some requests have most optional inputs and some have few, so that inputs come together by chance.
	keep := 0.5 + random.Float64()/2
	for _, name := range slices.Sorted(maps.Keys(o)) {
		if name != "path.shop" && random.Float64() > keep {
			delete(o, name)
		}
	}
	o[fmt.Sprint("body.junk", random.IntN(40))] = text()
	return o
}

func (o order) has(name string) bool { _, sent := o[name]; return sent }

func (o order) number(name string) int { n, _ := o[name].(int); return n }

// isInvalid is true of what a careful server would refuse.
func (o order) isInvalid() bool {
	return o["body.price"] == "ten" || o["body.count"] == "ten" || o["body.name"] == 7 || o.number("path.shop") > shops
}

func (o order) exchange(operation, status int) *run.Exchange {
	query, body, address := url.Values{}, map[string]any{}, map[string]any{}
	for name, value := range o {
		switch in, rest, _ := strings.Cut(name, "."); {
		case in == "query":
			query.Set(rest, fmt.Sprint(value))
		case rest == "tags[]":
			body["tags"] = []any{"first", value}
		case strings.HasPrefix(rest, "address."):
			address[strings.TrimPrefix(rest, "address.")] = value
			body["address"] = address
		case in == "body":
			body[rest] = value
		}
	}
	return &run.Exchange{
		Method: "POST", Target: fmt.Sprintf("/shops/%d/orders%d?%s", o["path.shop"], operation, query.Encode()),
		Request: run.Message{
			Headers: run.Headers("Content-Type: application/json\r\n"), HeadersState: run.Whole,
			Body: must(json.Marshal(body)), BodyState: run.Whole,
		},
		Outcome: run.Answered, Status: status, Reply: run.Message{BodyState: run.Whole},
	}
}

// judgeOrders sends orders to some operations, and returns the triggers of each.
func judgeOrders(t *testing.T, operations, each int, next func(operation int) *run.Exchange) [][]report.Trigger {
	t.Helper()
	document, dir := orderDocument, filepath.Join(t.TempDir(), "run")
	for i := range operations {
		document += fmt.Sprintf(orderOperation, i)
	}
	files := map[string][]byte{"api.yaml": []byte(document)}
	w := must(run.Create(dir, run.Options{Scratch: true, Document: &run.Document{Root: "api.yaml", Files: files}}))
	list := &run.Exchange{Method: "GET", Target: "/shops", Outcome: run.Answered, Status: 200}
	for id := 1; id <= shops; id++ {
		list.Reply = run.Message{Body: fmt.Appendf(nil, `[{"id": %d}]`, id), BodyState: run.Whole}
		if err := w.Add(list); err != nil {
			t.Fatal(err)
		}
	}
	for i := range operations * each {
		if err := w.Add(next(i % operations)); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(run.Source{}); err != nil {
		t.Fatal(err)
	}
	triggers := make([][]report.Trigger, operations)
	for _, p := range reportOn(t, analyse.Input{Path: dir}, analyse.Options{Checks: []string{"F100", "F312"}}).Problems {
		for _, trigger := range p.Triggers {
			var i int
			_, _ = fmt.Sscanf(trigger.Operation, "op%d", &i)
			triggers[i] = append(triggers[i], trigger)
		}
	}
	return triggers
}

func conditionsOf(triggers []report.Trigger) string {
	var conditions []string
	for _, trigger := range triggers {
		condition, _, _ := strings.Cut(strings.TrimPrefix(trigger.Text, "when "), ": ")
		condition, _, _ = strings.Cut(condition, " (")
		conditions = append(conditions, condition)
	}
	slices.Sort(conditions)
	return strings.Join(conditions, "; ")
}

var plants = []struct {
	want  string
	fails func(order) bool
}{
	{"body.price is negative", func(o order) bool { return o.number("body.price") < 0 }},
	{"body.count is zero", func(o order) bool { return o["body.count"] == 0 }},
	{"body.count is very large", func(o order) bool { return o.number("body.count") > 1<<31 }},
	{"body.price has the wrong type", func(o order) bool { return o["body.price"] == "ten" }},
	{"body.name is absent", func(o order) bool { return !o.has("body.name") }},
	{"body.note is present", func(o order) bool { return o.has("body.note") }},
	{"body.note is very long", func(o order) bool { return len(fmt.Sprint(o["body.note"])) > 255 }},
	{"body.name holds an odd character", func(o order) bool { return o["body.name"] == "it's" }},
	{"body.address.zip is empty", func(o order) bool { return o["body.address.zip"] == "" }},
	{"body.tags[] is null", func(o order) bool { return o.has("body.tags[]") && o["body.tags[]"] == nil }},
	{"body.kind is toy", func(o order) bool { return o["body.kind"] == "toy" }},
	{"query.limit is negative", func(o order) bool { return o.number("query.limit") < 0 }},
	{
		"path.shop names something that the run never showed to exist",
		func(o order) bool { return o.number("path.shop") > shops },
	},
	{
		"body.gift is true and query.sort is down",
		func(o order) bool { return o["body.gift"] == true && o["query.sort"] == "down" },
	},
	{
		"body.kind is food and body.price is absent",
		func(o order) bool { return o["body.kind"] == "food" && !o.has("body.price") },
	},
	{
		"body.price is negative; query.limit is zero",
		func(o order) bool { return o.number("body.price") < 0 || o["query.limit"] == 0 },
	},
}

func TestPlantedTriggersAreNamedExactly(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(19, 1))
	triggers := judgeOrders(t, 5*len(plants), 300, func(operation int) *run.Exchange {
		o := newOrder(random)
		// Every other operation also fails now and then for no reason.
		switch {
		case plants[operation%len(plants)].fails(o), operation/len(plants)%2 == 1 && random.IntN(100) == 0:
			return o.exchange(operation, 500)
		case o.isInvalid():
			return o.exchange(operation, 400)
		}
		return o.exchange(operation, 200)
	})
	named := 0
	for i, found := range triggers {
		if got, want := conditionsOf(found), plants[i%len(plants)].want; got == want {
			named++
		} else {
			t.Logf("got %q, want %q", got, want)
		}
	}
	t.Logf("%d of %d were named exactly", named, len(triggers))
	if named*10 < len(triggers)*9 {
		t.Fail()
	}
}

func TestRandomFailuresGetNoTrigger(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(19, 2))
	triggers := judgeOrders(t, 300, 100, func(operation int) *run.Exchange {
		o := newOrder(random)
		// Each order of some operations names a shop of its own, which exists though nothing else shows it.
		invalid := o.isInvalid()
		if operation%3 == 0 {
			o["path.shop"] = random.IntN(1 << 19)
		}
		switch {
		case random.IntN(100) < []int{5, 10, 20, 40, 70}[operation%5]:
			return o.exchange(operation, 500)
		case invalid:
			return o.exchange(operation, 400)
		}
		return o.exchange(operation, 200)
	})
	blamed := slices.DeleteFunc(slices.Clone(triggers), func(found []report.Trigger) bool { return len(found) == 0 })
	t.Logf("%d of %d got a trigger: %v", len(blamed), len(triggers), blamed)
	if len(blamed)*100 >= len(triggers) {
		t.Fail()
	}
}

func TestInputsThatFitAlikeAreToldApartOnlyByAnEcho(t *testing.T) {
	t.Parallel()
	sent := 0
	triggers := judgeOrders(t, 3, 1500, func(operation int) *run.Exchange {
		o := order{"path.shop": 1, "body.price": 5}
		sent++
		if sent%10 != 0 {
			return o.exchange(operation, 200)
		}
		o["body.name"] = "anything"
		if operation < 2 {
			o["body.note"] = "something"
		}
		x := o.exchange(operation, 500)
		switch operation {
		case 1:
			x.Reply.Body = []byte("cannot store something")
		case 2:
			x.Status, x.Outcome, x.TimedOut = 0, run.Failed, "reply"
		}
		return x
	})
	// There are more successes than a sample holds, and the counts are still those of the whole run.
	for i, want := range []string{"", "body.note", "body.name"} {
		var wanted []report.Trigger
		if want != "" {
			wanted = []report.Trigger{{
				Operation: fmt.Sprint("op", i), Inputs: []string{want}, Faults: 150, Requests: 150,
				Text: "when " + want + " is present: 150 of 150 such requests, and none of 1,350 others",
			}}
		}
		if !reflect.DeepEqual(triggers[i], wanted) {
			t.Errorf("got %+v, want %+v", triggers[i], wanted)
		}
	}
}

// serverErrors returns the problems of status 500 in a real recording.
func serverErrors(t *testing.T, name string) []report.Problem {
	t.Helper()
	dir := fixture.Shared(t, "runs", name)
	var expected struct{ Document, Reference string }
	if err := json.Unmarshal(must(os.ReadFile(filepath.Join(dir, "expected.json"))), &expected); err != nil {
		t.Fatal(err)
	}
	in := analyse.Input{Path: filepath.Join(dir, expected.Reference), Recording: true}
	return reportOn(t, in, analyse.Options{Spec: filepath.Join(dir, expected.Document), Checks: []string{"F100"}}).Problems
}

func TestGiteaFailsOnAnIndexThatDoesNotExist(t *testing.T) {
	t.Parallel()
	hashes := map[string]bool{}
	for _, name := range []string{"gitea-schemathesis", "gitea-study/positive-seed1", "gitea-study/positive-seed2"} {
		problems := slices.DeleteFunc(serverErrors(t, name), func(p report.Problem) bool {
			return !slices.Contains(p.Operations, "issueGetComments")
		})
		const want = "path.index names something that the run never showed to exist"
		if len(problems) != 1 || conditionsOf(problems[0].Triggers) != want {
			t.Fatalf("%s: %+v", name, problems)
		}
		hashes[problems[0].Problem] = true
	}
	if len(hashes) != 1 {
		t.Errorf("one bug has the hashes %v", hashes)
	}
}

func TestKubernetesHasOneProblemAndNoBystanderIsBlamed(t *testing.T) {
	t.Parallel()
	problems := serverErrors(t, "kubernetes-schemathesis")
	if len(problems) != 1 || problems[0].Count != 12 || !strings.HasPrefix(string(problems[0].Cause), "no kind is reg") {
		t.Fatalf("%+v", problems)
	}
	for _, trigger := range problems[0].Triggers {
		for _, input := range trigger.Inputs {
			if input != "body.kind" && input != "body.apiVersion" {
				t.Errorf("%s", trigger.Text)
			}
		}
	}
}

func TestAnOutageIsNotBlamedOnTheRequestsThatCameDuringIt(t *testing.T) {
	t.Parallel()
	sent := 0
	triggers := judgeOrders(t, 2, 200, func(operation int) *run.Exchange {
		// The tool sends plain requests first, and odd ones from the hundredth on.
		nth := sent / 2
		sent++
		o := order{"path.shop": 1, "body.price": 5}
		if nth >= 100 {
			o["body.price"] = -5
		}
		// The first server goes down a little before that. The second fails on the odd requests alone.
		if nth >= []int{90, 100}[operation] {
			return o.exchange(operation, 500)
		}
		return o.exchange(operation, 200)
	})
	for i, want := range []string{"", "body.price is negative"} {
		if got := conditionsOf(triggers[i]); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
