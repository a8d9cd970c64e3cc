package proof

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"

	"github.com/rejudge/rejudge/analyse"
	"github.com/rejudge/rejudge/analyse/proof/internal/shape"
	"github.com/rejudge/rejudge/capture/httptext"
	"github.com/rejudge/rejudge/capture/mask"
	"github.com/rejudge/rejudge/capture/run"
)

// mostChanges bounds the list of changes, since an API that echoes a fuzzer's members could make any number.
const mostChanges = 10_000

// Change is one way in which the replies of an operation differ from the recorded ones.
type Change struct {
	Operation string `json:"operation"`
	// Where is "status", "mediaType", or a place in the body such as $.items[*].name.
	Where  string `json:"where"`
	Before string `json:"before"`
	After  string `json:"after"`
	Count  int64  `json:"count"`
	// Seq and ReplaySeq are of the first exchange that shows it, in the recording and in the new run.
	Seq       int64 `json:"seq"`
	ReplaySeq int64 `json:"replaySeq"`
}

// changeLog compares each new reply with the recorded one.
type changeLog struct {
	// operationOf gives each Seq its place in operations.
	operationOf []int32
	operations  []string
	// redirectsHidden means that a recorded reply may be the one at the end of a redirect.
	redirectsHidden bool

	changes map[changeKey]*Change
	// changed counts the exchanges that have any change.
	changed int64
}

type changeKey struct {
	operation int32
	shape.Difference
}

func newChangeLog(ctx context.Context, r *analyse.Judged) (*changeLog, error) {
	type route struct {
		name string
		seqs seqList
	}
	routes, err := selectRows(ctx, r, "routes", func(row *route) []any { return []any{&row.name, &row.seqs} })
	l := &changeLog{
		operationOf:     make([]int32, r.Run.Len()+1),
		redirectsHidden: r.Run.Manifest.Source.RedirectsHidden,
		changes:         map[changeKey]*Change{},
	}
	for i, row := range routes {
		l.operations = append(l.operations, row.name)
		for _, seq := range row.seqs {
			l.operationOf[seq] = int32(i)
		}
	}
	return l, err
}

func (l *changeLog) see(was, now *run.Exchange) {
	found := l.differences(was, now)
	if len(found) > 0 {
		l.changed++
	}
	for _, d := range found {
		key := changeKey{l.operationOf[was.Seq], d}
		if l.changes[key] == nil && len(l.changes) < mostChanges {
			l.changes[key] = &Change{
				Operation: mask.ShareText(l.operations[key.operation]),
				Where:     mask.ShareText(d.Where),
				Before:    mask.ShareText(d.Before),
				After:     mask.ShareText(d.After),
				Seq:       was.Seq,
				ReplaySeq: now.Seq,
			}
		}
		if c := l.changes[key]; c != nil {
			c.Count++
		}
	}
}

// differences stops at the first of status, media type and shape that differs, since the rest follows from it.
func (l *changeLog) differences(was, now *run.Exchange) []shape.Difference {
	if l.redirectsHidden && now.Status/100 == 3 && now.Reply.Headers.Get("Location") != nil {
		return nil
	}
	if was.Status != now.Status {
		return []shape.Difference{{Where: "status", Before: statusName(was.Status), After: statusName(now.Status)}}
	}
	before, after := mediaType(&was.Reply), mediaType(&now.Reply)
	if before != after && (before != shape.Absent || was.Reply.HeadersState.Complete()) {
		return []shape.Difference{{Where: "mediaType", Before: before, After: after}}
	}
	if !hasWholeBody(was) || !hasWholeBody(now) {
		return nil
	}
	return shape.Compare(was.Reply.Body, now.Reply.Body)
}

func mediaType(m *run.Message) string {
	return cmp.Or(httptext.Essence(string(m.Headers.Get("Content-Type"))), shape.Absent)
}

// hasWholeBody also takes JSON that the source rebuilt, which keeps its shape.
func hasWholeBody(x *run.Exchange) bool {
	rebuilt := x.Reply.BodyState == run.Lossy && json.Valid(x.Reply.Body)
	return x.Outcome == run.Answered && (x.Reply.BodyState.Complete() || rebuilt)
}

// sorted groups the changes by operation, each with its commonest first.
func (l *changeLog) sorted() []*Change {
	changes := slices.AppendSeq([]*Change{}, maps.Values(l.changes))
	slices.SortFunc(changes, func(a, b *Change) int {
		return cmp.Or(
			cmp.Compare(a.Operation, b.Operation),
			cmp.Compare(b.Count, a.Count),
			cmp.Compare(a.Where, b.Where),
			cmp.Compare(a.Seq, b.Seq),
		)
	})
	return changes
}
