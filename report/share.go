package report

import (
	"bytes"
	"cmp"
	"regexp"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/rejudge/rejudge/capture/mask"
	"github.com/rejudge/rejudge/capture/run"
)

// Shared is an exchange masked for sharing.
type Shared struct {
	*run.Exchange
	// before and after are the parts that the mask changed; kept are the others.
	before, after, kept [][]byte
}

// Share masks a copy of x.
func Share(x *run.Exchange) Shared {
	s := Shared{Exchange: x.Clone()}
	mask.Share(s.Exchange)
	masked := parts(s.Exchange)
	for i, part := range parts(x) {
		if bytes.Equal(part, masked[i]) {
			s.kept = append(s.kept, part)
		} else {
			s.before, s.after = append(s.before, part), append(s.after, masked[i])
		}
	}
	return s
}

func parts(x *run.Exchange) [][]byte {
	return [][]byte{[]byte(x.URL()), x.Request.Headers, x.Reply.Headers, x.Request.Body, x.Reply.Body}
}

var wordPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[\pL\pN]{4,}`) })

// Text masks a rule's sentence about the exchange. Such a sentence quotes values, whole or cut, away
// from the names that mark them as secret, so any word that the mask took out of the exchange goes too.
func (s Shared) Text(sentence string) string {
	sentence = mask.ShareText(sentence)
	if len(s.before) == 0 {
		return sentence
	}
	return wordPattern().ReplaceAllStringFunc(sentence, func(word string) string {
		has := func(part []byte) bool { return bytes.Contains(part, []byte(word)) }
		if slices.ContainsFunc(s.before, has) && !slices.ContainsFunc(s.after, has) && !slices.ContainsFunc(s.kept, has) {
			return run.Mask
		}
		return word
	})
}

// Texts is Text for each sentence.
func (s Shared) Texts(sentences []string) []string { return mapTexts(sentences, s.Text) }

func writeUps(rows *Rows, k kinds) []Finding {
	findings := make([]Finding, len(rows.Samples))
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for i, sample := range rows.Samples {
		workers.Go(func() error {
			findings[i] = writeUp(sample, k.category(sample.ID), rows.RunPath)
			return nil
		})
	}
	_ = workers.Wait() // none can fail
	slices.SortFunc(findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.Seq, b.Seq), cmp.Compare(a.Category.ID, b.Category.ID))
	})
	return findings
}

func writeUp(sample Sample, category Category, runPath string) Finding {
	x := Share(sample.Exchange)
	finding := Finding{
		Category:    category,
		Operation:   OperationName(sample.Operation),
		Summary:     x.Text(cmp.Or(sample.Summary, category.Title)),
		Details:     x.Texts(sample.Details),
		Curl:        exportCommand(runPath, x.Seq),
		Status:      x.Status,
		StatusClass: Class(x.Status),
		Interaction: NewInteraction(x.Exchange, OperationName(sample.Operation), MostBodyBytesKept),
		Seq:         x.Seq,
		Evidence:    append([]int64{}, sample.Evidence...),
	}
	if len(x.Request.Body) <= MostBodyBytesKept {
		finding.Curl = Curl(x.Exchange)
	}
	return finding
}

func shareTexts(texts []string) []string { return mapTexts(texts, mask.ShareText) }

func mapTexts(texts []string, change func(string) string) []string {
	changed := make([]string, len(texts))
	for i, text := range texts {
		changed[i] = change(text)
	}
	return changed
}

// shareValues shows the mask each value behind its key, which may be what marks it as secret.
func shareValues(values map[string]string) map[string]string {
	shared := make(map[string]string, len(values))
	for key, value := range values {
		prefix := "?" + key + "="
		masked, found := bytes.CutPrefix([]byte(mask.ShareText(prefix+value)), []byte(prefix))
		if shared[key] = string(masked); !found {
			shared[key] = mask.ShareText(value)
		}
	}
	return shared
}

func shareRequests(requests []RequestCount) []RequestCount {
	shared := []RequestCount{}
	for _, request := range head(requests, commonestListed) {
		shared = append(shared, RequestCount{request.Method, mask.ShareText(request.Path), request.Count})
	}
	return shared
}
