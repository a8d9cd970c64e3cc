package analyse_test

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/rejudge/rejudge/analyse"
	"github.com/rejudge/rejudge/analyse/rules"
	"github.com/rejudge/rejudge/capture/run"
)

// TestRuleCases runs the cases beside each built-in rule. docs/architecture.md describes their form.
func TestRuleCases(t *testing.T) {
	files, _ := filepath.Glob("rules/builtin/*.sql")
	for _, file := range files {
		rule := must(rules.Parse(file, string(must(os.ReadFile(file)))))
		if rule.Undecidable != "" {
			continue
		}
		t.Run(strings.TrimSuffix(filepath.Base(file), ".sql"), func(t *testing.T) {
			t.Parallel()
			cases, err := txtar.ParseFile(strings.TrimSuffix(file, ".sql") + ".cases")
			if err != nil {
				t.Fatal(err)
			}
			document, faults := must(os.ReadFile("rules/builtin/cases.yaml")), 0
			for _, section := range cases.Files {
				if section.Name == "openapi.yaml" {
					document = section.Data
					continue
				}
				transcript := parseTranscript(string(section.Data))
				faults += strings.Count(string(section.Data), "=> fault")
				t.Run(section.Name, func(t *testing.T) { transcript.check(t, rule.ID, document) })
			}
			if faults == 0 {
				t.Error("no case shows a fault")
			}
		})
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// transcript is some exchanges written by hand, and the verdict expected on each.
type transcript struct {
	exchanges []*run.Exchange
	verdicts  []string
	source    run.Source
	options   analyse.Options
	noSpec    bool
}

var exchangeLine = regexp.MustCompile(`^(\S+) (\S+) -> (\S+)((?: \w+=\S*)*)(?: => (.*))?$`)

func parseTranscript(text string) *transcript {
	s := &transcript{source: run.Source{Format: "capture", ClockStep: time.Microsecond, Credentials: run.CredentialsMasked}}
	var x *run.Exchange
	for line := range strings.Lines(text) {
		line = strings.TrimSuffix(line, "\n")
		mark, rest, _ := strings.Cut(line, " ")
		switch mark {
		case "", "#":
		case "run":
			s.setRun(strings.Fields(rest))
		case ">":
			x.Request.Headers = append(x.Request.Headers, rest+"\r\n"...)
		case "<":
			x.Reply.Headers = append(x.Reply.Headers, rest+"\r\n"...)
		case ">>":
			addBody(&x.Request, rest)
		case "<<":
			addBody(&x.Reply, rest)
		default:
			match := exchangeLine.FindStringSubmatch(line)
			if match == nil {
				panic("not a line of a transcript: " + line)
			}
			x = newExchange(len(s.exchanges), match[1], match[2], match[3], strings.Fields(match[4]))
			s.exchanges, s.verdicts = append(s.exchanges, x), append(s.verdicts, match[5])
		}
	}
	return s
}

func addBody(m *run.Message, line string) {
	if m.Headers.Get("Content-Type") == nil && strings.ContainsAny(line[:1], "{[") {
		m.Headers = run.AppendHeader(m.Headers, "Content-Type", "application/json")
	}
	if len(m.Body) > 0 {
		m.Body = append(m.Body, '\n')
	}
	m.Body = append(m.Body, line...)
}

func (s *transcript) setRun(settings []string) {
	for _, setting := range settings {
		switch name, value, _ := strings.Cut(setting, "="); name {
		case "clock":
			s.source.ClockStep = must(time.ParseDuration(value))
		case "source":
			s.source.Format = value
		case "credentials":
			s.source.Credentials = run.Credentials(value)
		case "redirectsHidden":
			s.source.RedirectsHidden = true
		case "repeatsDropped":
			s.source.RepeatsDropped = true
		case "incomplete":
			s.source.Incomplete = true
		case "noDocument":
			s.noSpec = true
		case "ignoreIntent":
			s.options.IgnoreIntent = true
		case "checks":
			s.options.Checks = []string{value}
		default:
			panic("not a setting of a run: " + setting)
		}
	}
}

// newExchange sends each request 100 ms after the one before, and has it take 10 ms.
func newExchange(index int, method, target, status string, settings []string) *run.Exchange {
	began, whole := time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC), run.Message{HeadersState: run.Whole, BodyState: run.Whole}
	x := &run.Exchange{
		Method: method, Origin: "http://127.0.0.1", Target: target, Request: whole, Reply: whole, Outcome: run.Answered,
		SentAt: began.Add(time.Duration(index) * 100 * time.Millisecond), Elapsed: 10 * time.Millisecond, Timed: true,
	}
	if x.Status, _ = strconv.Atoi(status); x.Status == 0 {
		x.Outcome, x.Reply = run.Failed, run.Message{}
	}
	texts := map[string]*string{
		"origin": &x.Origin, "operation": &x.Operation, "mutation": &x.Mutation, "series": &x.Series, "intent": (*string)(&x.Intent),
		"outcome": (*string)(&x.Outcome), "ending": (*string)(&x.Ending), "waited": (*string)(&x.TimedOut),
		"requestBody": (*string)(&x.Request.BodyState), "requestHeaders": (*string)(&x.Request.HeadersState),
		"replyBody": (*string)(&x.Reply.BodyState), "replyHeaders": (*string)(&x.Reply.HeadersState),
	}
	for _, setting := range settings {
		switch name, value, _ := strings.Cut(setting, "="); name {
		case "at":
			x.SentAt = began.Add(must(time.ParseDuration(value)))
		case "took":
			x.Elapsed = must(time.ParseDuration(value))
		case "by":
			x.Request.Headers = run.AppendHeader(x.Request.Headers, "Authorization", "Bearer "+run.Mask+"."+value)
		default:
			*texts[name] = value
		}
	}
	return x
}

// store writes the transcript as a run.
func (s *transcript) store(tb testing.TB, document []byte) string {
	tb.Helper()
	dir, options := filepath.Join(tb.TempDir(), "run"), run.Options{Scratch: true}
	if !s.noSpec {
		options.Document = &run.Document{Root: "openapi.yaml", Files: map[string][]byte{"openapi.yaml": document}}
	}
	w := must(run.Create(dir, options))
	for _, x := range s.exchanges {
		if s.source.ClockStep == 0 {
			x.SentAt = time.Time{}
		}
		if err := w.Add(x); err != nil {
			tb.Fatal(err)
		}
	}
	if err := w.Close(s.source); err != nil {
		tb.Fatal(err)
	}
	return dir
}

// check expects "fault", followed by any words of the summary or by the evidence, or a reason for not judging, or nothing.
func (s *transcript) check(t *testing.T, id string, document []byte) {
	t.Helper()
	if s.options.Checks == nil {
		s.options.Checks = []string{id}
	}
	judge := must(analyse.NewJudge(t.Context(), s.options))
	judged := must(judge.Open(t.Context(), analyse.Input{Path: s.store(t, document)}))
	defer func() { _ = judged.Close() }()
	type verdict struct {
		seq                       int
		reason, summary, evidence string
	}
	verdicts, err := analyse.Select(t.Context(), must(judged.SQL(t.Context())), fmt.Sprintf(
		`SELECT seq, '', coalesce(summary, ''), coalesce(to_json(evidence)::VARCHAR, '') FROM findings WHERE id = '%s'
		UNION ALL SELECT seq, reason, '', '' FROM not_checked WHERE id = '%[1]s'`, id),
		func(v *verdict) []any { return []any{&v.seq, &v.reason, &v.summary, &v.evidence} })
	if err != nil {
		t.Fatal(err)
	}
	got := make([]verdict, len(s.exchanges))
	for _, v := range verdicts {
		if got[v.seq-1].seq != 0 || v.reason == "" && v.summary == "" {
			t.Errorf("exchange %d has two verdicts, or a fault with no summary", v.seq)
		}
		if rule := must(rules.Find(judge.Selection.All, id, judge.Catalogue)); v.reason != "" && rule.Reasons[v.reason] == "" {
			t.Errorf("the rule's head does not declare the reason %s", v.reason)
		}
		got[v.seq-1] = v
	}
	for i, v := range got {
		kind, words, _ := strings.Cut(s.verdicts[i], " ")
		if v.seq != 0 {
			v.reason = cmp.Or(v.reason, "fault")
		}
		if v.reason != kind || !strings.Contains(v.summary, words) && v.evidence != words {
			t.Errorf("exchange %d, %s %s: got %q %s %s, want %q", i+1, s.exchanges[i].Method, s.exchanges[i].Target, v.reason, v.summary, v.evidence, s.verdicts[i])
		}
	}
}

func TestTooManyMembersIsAReason(t *testing.T) {
	document := must(os.ReadFile("rules/builtin/cases.yaml"))
	for members, verdict := range map[int]string{500: "fault", 501: "tooManyMembers"} {
		body := `{"name":"Max"`
		for i := 1; i < members; i++ {
			body += fmt.Sprintf(`,"m%d":1`, i)
		}
		text := fmt.Sprintf("PUT /pets/1 -> 200 => %s\n>> {\"name\":\"Rex\"}\nGET /pets/1 -> 200\n<< %s}\n", verdict, body)
		parseTranscript(text).check(t, "HTTP_PARTIAL_UPDATE_PUT", document)
	}
}

func TestAPathTooDeepToWatchIsAReason(t *testing.T) {
	text := fmt.Sprintf("DELETE %s/1 -> 204 => addressDiffers\nPUT %[1]s -> 200\nGET %[1]s/1 -> 200\n<< {\"id\":1}\n", strings.Repeat("/s", 32))
	parseTranscript(text).check(t, "HTTP_NONWORKING_DELETE", must(os.ReadFile("rules/builtin/cases.yaml")))
}

func TestARuleCountsAnExchangeOnceWhateverItsQuery(t *testing.T) {
	recorded := parseTranscript("run noDocument\nGET /a -> 500\nGET /b -> 200\nGET /c -> 500\n")
	for _, query := range []string{
		"SELECT seq FROM exchanges, range(2) WHERE status = 500",
		"SELECT DISTINCT seq FROM exchanges WHERE status = 500",
		"SELECT seq, unnest([NULL, 'unsure']) AS reason FROM exchanges WHERE status = 500",
	} {
		for _, file := range []string{"", "own.sql"} {
			judge := must(analyse.NewJudge(t.Context(), analyse.Options{}))
			rule := must(rules.Parse(file, "-- id: TWICE\n-- severity: error\n"+query))
			judge.Selection.All = []*rules.Rule{rule}
			judge.Selection.Chosen = judge.Selection.All
			judged := must(judge.Open(t.Context(), analyse.Input{Path: recorded.store(t, nil)}))
			seqs := must(analyse.Select(t.Context(), must(judged.SQL(t.Context())),
				"SELECT seq FROM findings UNION ALL SELECT -seq FROM not_checked ORDER BY 1",
				func(seq *int) []any { return []any{seq} }))
			if !slices.Equal(seqs, []int{1, 3}) {
				t.Errorf("%s, from the file %q: got verdicts on %v, want faults on 1 and 3", query, file, seqs)
			}
			_ = judged.Close()
		}
	}
}

func TestOnlyRESTestsSetJudgesTheTypeOfAReplyToBrokenHTTP(t *testing.T) {
	document := must(os.ReadFile("rules/builtin/cases.yaml"))
	for checks, verdict := range map[string]string{"default": "notHttp", "restest": "fault"} {
		text := "run checks=%s\nPUT /pets/1 -> 400 => %s\n> X-Note: a\x01b\n<< Bad Request\n"
		parseTranscript(fmt.Sprintf(text, checks, verdict)).check(t, "RESTEST_UNDECLARED_CONTENT_TYPE", document)
	}
}
