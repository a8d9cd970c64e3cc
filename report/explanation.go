package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/rejudge/rejudge/capture/mask"
	"github.com/rejudge/rejudge/capture/run"
	"github.com/rejudge/rejudge/catalogue"
	"github.com/rejudge/rejudge/report/escape"
)

// Explanation is one exchange with what each rule concluded of it, masked for sharing.
type Explanation struct {
	Run         string        `json:"run"`
	Seq         int64         `json:"seq"`
	Operation   OperationName `json:"operation"`
	Interaction Interaction   `json:"interaction"`
	Curl        string        `json:"curl"`
	Facts       []Fact        `json:"facts"`
	Conclusions []Conclusion  `json:"conclusions"`
}

// Fact is one column of the view exchanges that the rules read.
type Fact struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// Conclusion is one rule's word on one exchange.
type Conclusion struct {
	Kind
	Result Result `json:"result"`
	// Problem and Cause are those of a fault, even if it is suppressed.
	Problem string `json:"problem,omitempty"`
	Cause   Cause  `json:"cause,omitempty"`
	// Why is the fault's sentence, the reason for not judging, or what it would take to be a fault.
	Why      string   `json:"why"`
	Details  []string `json:"details,omitempty"`
	Evidence []int64  `json:"evidence,omitempty"`
	Advice   string   `json:"advice,omitempty"`
}

// Result is what a rule made of an exchange.
type Result string

// The results, in the order in which they are shown.
const (
	Faulty       Result = "fault"
	IsSuppressed Result = "suppressed"
	Unchecked    Result = "notChecked"
	NoFault      Result = "noFault"
	DidNotRun    Result = "didNotRun"
)

// Examined is what an analysis established of one exchange. Of a conclusion's Kind, only the ID is needed.
type Examined struct {
	RunPath     string
	Exchange    *run.Exchange
	Operation   string
	Schemes     []mask.Scheme
	Rules       []Rule
	Facts       []Fact
	Conclusions []Conclusion
}

// Explain numbers e by c and masks it for sharing.
func Explain(e Examined, c *catalogue.Catalogue) *Explanation {
	x, share := shared(e.Exchange, e.Schemes)
	out := &Explanation{
		Run: e.RunPath, Seq: x.Seq, Operation: OperationName(e.Operation), Curl: Curl(x), Facts: []Fact{},
		Interaction: NewInteraction(x, OperationName(e.Operation), math.MaxInt),
	}
	for _, fact := range e.Facts {
		out.Facts = append(out.Facts, Fact{fact.Name, share(fact.Value)})
	}
	k := newKinds(e.Rules, c)
	for _, conclusion := range e.Conclusions {
		conclusion.Kind = k.category(conclusion.ID).Kind()
		if conclusion.Result == Faulty || conclusion.Result == IsSuppressed {
			conclusion.Why, conclusion.Details = share(cmp.Or(conclusion.Why, conclusion.Title)), shareDetails(conclusion.Details, x, share)
			conclusion.Cause = shareCause(string(conclusion.Cause))
			conclusion.Advice = k.rules[conclusion.ID].Advice
		}
		out.Conclusions = append(out.Conclusions, conclusion)
	}
	order := []Result{Faulty, IsSuppressed, Unchecked, NoFault, DidNotRun}
	slices.SortFunc(out.Conclusions, func(a, b Conclusion) int {
		return cmp.Or(cmp.Compare(slices.Index(order, a.Result), slices.Index(order, b.Result)), compareKinds(a.Kind, b.Kind))
	})
	return out
}

// String shows the explanation on a terminal, with long bodies cut.
func (e *Explanation) String() string {
	var out strings.Builder
	block := func(heading, text string) { out.WriteString(textBlock(heading, text)) }
	in := e.Interaction
	fmt.Fprintf(&out, "Exchange %d of %s: %s", e.Seq, escape.Terminal(e.Run), escape.Terminal(e.Operation.Shown()))
	if !in.SentAt.IsZero() {
		fmt.Fprintf(&out, ", sent %s, took %s", in.SentAt.UTC().Format(time.RFC3339Nano), time.Duration(in.Elapsed))
	}
	out.WriteByte('\n')
	block("Request", in.RequestText(MostBodyBytesKept))
	block("Reply", in.ReplyText(MostBodyBytesKept))
	if len(e.Curl) > MostBodyBytesKept {
		block("Send it again", exportCommand(e.Run, e.Seq))
	} else {
		block("Send it again", e.Curl)
	}
	if len(e.Facts) > 0 {
		block("Facts", twoColumns(e.Facts))
	}
	// What matters most comes last, where a terminal leaves it in view.
	for _, part := range []struct {
		result  Result
		heading string
	}{
		{Unchecked, "Not checked"},
		{IsSuppressed, "Suppressed"},
	} {
		var rows []Fact
		for _, c := range e.concluded(part.result) {
			rows = append(rows, Fact{c.Heading(), c.Why})
		}
		if len(rows) > 0 {
			block(part.heading, twoColumns(rows))
		}
	}
	faults := e.concluded(Faulty)
	for _, c := range faults {
		block(string(c.Severity)+"  "+c.Heading()+"  "+c.Problem, strings.Join(each(c.lines(), escape.Terminal), "\n"))
	}
	fmt.Fprintf(&out, "\n%s on this exchange. %s\n", Counted(len(faults), "fault"), escape.Terminal(e.silentRulesText()))
	return out.String()
}

// silentRulesText counts the rules that had nothing to say.
func (e *Explanation) silentRulesText() string {
	idle := e.concluded(DidNotRun)
	if slices.ContainsFunc(idle, func(c Conclusion) bool { return c.Why == ExchangeSetAside }) {
		return "No rule ran, because " + ExchangeSetAside + "."
	}
	return fmt.Sprintf("%s found none, and %s did not run; --format json lists them.",
		Counted(len(e.concluded(NoFault)), "rule"), Number(len(idle)))
}

// ExchangeSetAside is why no rule ran on traffic to another origin.
const ExchangeSetAside = "the exchange is set aside: nothing at its origin fits the document"

func (e *Explanation) concluded(result Result) []Conclusion {
	return filter(e.Conclusions, func(c Conclusion) bool { return c.Result == result })
}

func (c Conclusion) lines() []string {
	lines := append([]string{c.Why}, each(c.Details, func(detail string) string { return "  " + detail })...)
	if c.Cause != "" {
		lines = append(lines, "Cause: "+string(c.Cause))
	}
	if len(c.Evidence) > 0 {
		lines = append(lines, "Evidence: exchanges "+seqList(c.Evidence))
	}
	if c.Advice != "" {
		lines = append(lines, "What to do: "+c.Advice)
	}
	return lines
}

// textBlock indents text, which is safe to print, under a heading.
func textBlock(heading, text string) string {
	indented := strings.ReplaceAll(strings.TrimRight(text, "\n"), "\n", "\n  ")
	return "\n" + escape.Terminal(heading) + "\n  " + indented + "\n"
}

func twoColumns(rows []Fact) string {
	var out strings.Builder
	w := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		_, _ = fmt.Fprintf(w, "%s\t%s\n", escape.Terminal(row.Name), escape.Terminal(escape.Cut(row.Value, longestSentence)))
	}
	_ = w.Flush()
	return out.String()
}
