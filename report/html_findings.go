package report

import (
	"strings"

	"github.com/rejudge/rejudge/report/escape"
)

// The findings of a run share findingsBytes of the page, which keeps it under 5 MB whatever was
// recorded. Each pays findingMarkup for its tags.
const (
	findingsBytes = 3_400_000
	findingMarkup = 600
)

type pageFinding struct {
	Seq                               int64
	Kind, Row                         int
	Severity                          Severity
	Standing, Tag, Status, Evidence   string
	Operation, Summary, Details, Curl string
	Request, Reply                    string
}

// budget is the bytes of page that one finding may still use.
type budget int

// take cuts text, which is already spelt out, to one part in so many of what is left.
func (b *budget) take(text string, parts int) string {
	size := 0
	for i := range text {
		if size > int(*b)/parts {
			text = text[:i] + "…"
			break
		}
		size += pageSize(text[i : i+1])
		if text[i] >= 0x80 {
			size += 3
		}
	}
	*b -= budget(size)
	return text
}

// pageSize is at least the length of text once the template has escaped it.
func pageSize(text string) int {
	size := len(text)
	for i := range len(text) {
		switch text[i] {
		case '<', '>', '&', '\'', '"', '+':
			size += 4
		}
	}
	return size
}

func pageFindings(r *Report, groups []Group, rowOf map[OperationName]int) []pageFinding {
	var shown []pageFinding
	left, toCome := findingsBytes, int(r.Totals.FaultsWrittenInFull)
	for kind, g := range groups {
		for _, o := range g.Operations {
			for _, f := range o.Findings {
				share := left / max(toCome, 1)
				b := budget(share - findingMarkup)
				finding := newPageFinding(r, f, &b)
				finding.Kind, finding.Row, finding.Standing = kind, rowOf[o.Operation], r.standing(o)
				shown = append(shown, finding)
				left, toCome = left-(share-int(b)), toCome-1
			}
		}
	}
	return shown
}

func newPageFinding(r *Report, f Finding, b *budget) pageFinding {
	p := pageFinding{Seq: f.Seq, Severity: f.Category.Severity, Status: f.statusText()}
	p.Tag = b.take(escape.Terminal(f.Category.Kind().Tag()), 8)
	p.Operation = b.take(escape.Terminal(f.Operation.Shown()), 8)
	p.Summary = b.take(escape.Terminal(escape.Cut(f.Summary, longestSentence)), 4)
	p.Evidence = b.take(seqList(f.Evidence), 16)
	if p.Curl = f.Curl; pageSize(f.Curl) > int(*b)/2 {
		p.Curl = exportCommand(r.Run.Path, f.Seq)
	}
	*b -= budget(pageSize(p.Curl))
	p.Details = b.take(strings.Join(each(f.Details, escape.Terminal), "\n"), 3)
	p.Request = b.take(f.Interaction.RequestText(int(*b)), 2)
	p.Reply = b.take(f.Interaction.ReplyText(int(*b)), 1)
	return p
}
