package report

import (
	"cmp"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/rejudge/rejudge/capture/mask"
)

func writeUps(rows *Rows, k kinds) []Finding {
	findings := make([]Finding, len(rows.Samples))
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for i, sample := range rows.Samples {
		workers.Go(func() error {
			findings[i] = writeUp(sample, k.category(sample.ID), rows)
			return nil
		})
	}
	_ = workers.Wait() // none can fail
	slices.SortFunc(findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.Seq, b.Seq), cmp.Compare(a.Category.ID, b.Category.ID))
	})
	return findings
}

func writeUp(sample Sample, category Category, rows *Rows) Finding {
	x := new(*sample.Exchange)
	share := mask.ShareAbout(x, rows.Schemes...)
	mask.Share(x, rows.Schemes...)
	finding := Finding{
		Category:    category,
		Operation:   OperationName(sample.Operation),
		Summary:     share(cmp.Or(sample.Summary, category.Title)),
		Details:     mapTexts(sample.Details, share),
		Curl:        exportCommand(rows.RunPath, x.Seq),
		Status:      x.Status,
		StatusClass: Class(x.Status),
		Interaction: NewInteraction(x, OperationName(sample.Operation), MostBodyBytesKept),
		Seq:         x.Seq,
		Evidence:    append([]int64{}, sample.Evidence...),
	}
	if len(x.Request.Body) <= MostBodyBytesKept {
		finding.Curl = Curl(x)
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
		masked, found := strings.CutPrefix(mask.ShareText(prefix+value), prefix)
		if shared[key] = masked; !found {
			shared[key] = mask.ShareText(value)
		}
	}
	return shared
}

// shareSettings masks addresses alone: the mask would take a hash among the settings for a token.
func shareSettings(settings map[string]string) map[string]string {
	shared := make(map[string]string, len(settings))
	for key, value := range settings {
		if shared[key] = value; strings.Contains(value, "://") {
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
