package proof

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"

	"github.com/rejudge/rejudge/analyse"
	"github.com/rejudge/rejudge/analyse/proof/internal/draft"
	"github.com/rejudge/rejudge/capture/mask"
	"github.com/rejudge/rejudge/capture/replay"
	"github.com/rejudge/rejudge/capture/run"
	"github.com/rejudge/rejudge/report"
)

// confirmations is how often a finished case must show its problem, when it is replayed as a user would.
const confirmations = 2

// finish makes the case of a draft, confirms it, and only then writes it.
func (s *search) finish(ctx context.Context, from *start, reduced *draft.Draft, scratch string) error {
	steps, err := s.send(ctx, reduced.Exchanges(), nil)
	if err != nil {
		return err
	}
	c := &Case{
		Problem:  s.example.problem,
		ID:       s.example.id,
		BasePath: s.player.BasePath(),
		Tag:      s.tag,
		FixedBy:  reduced.Refusals(),
		Accounts: s.accounts(),
		path:     casePath(s.Judge(), s.example, s.options.Dir),
	}
	if c.Document, err = s.writeDocument(scratch); err != nil {
		return err
	}
	har, err := s.asHAR(ctx, steps, filepath.Join(scratch, "steps"))
	if err != nil {
		return err
	}
	if c.Control, err = s.findControl(ctx, c, steps, filepath.Join(scratch, "control")); err != nil {
		return err
	}
	if c.Uncut, err = s.uncut(ctx, reduced, filepath.Join(scratch, "uncut")); err != nil {
		return err
	}
	if c.Context, err = s.withLeftovers(ctx, from, reduced, filepath.Join(scratch, "context")); err != nil {
		return err
	}
	if c.text, err = withCase(har, c); err != nil {
		return err
	}
	if confirmed, err := s.confirm(ctx, c, scratch); err != nil || !confirmed {
		s.outcome.Verdict, s.outcome.Reason = Flaky, "its smallest case did not show it every time"
		return err
	}
	if _, err := s.writeDocument(s.options.Dir); err != nil {
		return err
	}
	s.outcome.Trigger = checkTriggers(s.triggers[c.Problem], s.example.operation, reduced)
	return errors.Join(writeFile(c.path, c.text), s.outcome.describe(c, reduced))
}

// accounts gives the user of the auth file behind each label.
func (s *search) accounts() map[string]string {
	accounts := map[string]string{}
	for _, u := range s.player.Users() {
		for _, l := range u.Labels {
			if u.Account != "" && l.Value == replay.Given && !l.InReply && u.Name == "" && l.Label != mask.Somebody {
				accounts[l.Label] = u.Account
			}
		}
	}
	return accounts
}

// asHAR exports what an attempt sent and got, masked for sharing. It has the search's tag, and the
// labels of the run that is shrunk, so that the same --auth serves both.
func (s *search) asHAR(ctx context.Context, a attempt, dir string) (har []byte, err error) {
	keys := s.player.TakeOwnHeaders(a.sent)
	a.secrets = slices.Concat(a.secrets, keys)
	if err := s.store(a, dir); err != nil {
		return nil, err
	}
	r, err := s.judge.OpenReplay(ctx, dir)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, r.Close()) }()
	var exported bytes.Buffer
	if err := r.Export(ctx, &exported, "har", ""); err != nil {
		return nil, err
	}
	recordedLabel := map[string]string{}
	for x, err := range r.Run.All() {
		if err != nil {
			return nil, err
		}
		pairLabels(recordedLabel, x, a.steps[x.Seq-1])
	}
	har = bytes.ReplaceAll(exported.Bytes(), []byte(a.tag), []byte(s.tag))
	return relabelled(har, recordedLabel, s.player.HighestLabel()), nil
}

// pairLabels notes which label of the recorded request stands at the place of each in the new one.
func pairLabels(pairs map[string]string, now, recorded *run.Exchange) {
	before := replay.LabelsByPlace(recorded)
	for place, label := range replay.LabelsByPlace(now) {
		if _, numbered := replay.Number(before[place]); numbered {
			pairs[label] = before[place]
		}
	}
}

// relabelled swaps the labels that have a counterpart, and moves the others past all those of the run.
func relabelled(text []byte, counterparts map[string]string, highest int) []byte {
	label := regexp.MustCompile(regexp.QuoteMeta(run.Mask) + `\.\d+`)
	return label.ReplaceAllFunc(text, func(found []byte) []byte {
		if counterpart := counterparts[string(found)]; counterpart != "" {
			return []byte(counterpart)
		}
		digits, _ := replay.Number(string(found))
		number, _ := strconv.Atoi(digits)
		return fmt.Appendf(nil, "%s.%d", run.Mask, highest+number)
	})
}

// findControl looks for a request that the target serves twice running, and returns it as a HAR file with
// all that it needs. The best is a sound one to the failing operation. A case that needs no credential is
// better off with a control that needs none, unless a 404 would pass it: only a sound request to the same
// operation shows that the target has what the path names.
func (s *search) findControl(ctx context.Context, c *Case, steps attempt, dir string) (json.RawMessage, error) {
	var candidates [][]*run.Exchange
	sibling := s.sound[s.example.route]
	for _, seq := range append([]int64{sibling}, s.control...) {
		exchanges, err := s.fetch(s.needs[seq])
		if err != nil {
			return nil, err
		}
		deletes := slices.ContainsFunc(exchanges, func(x *run.Exchange) bool { return x.Method == http.MethodDelete })
		if len(exchanges) > 0 && (!deletes || seq != sibling) {
			candidates = append(candidates, replay.Tagged(exchanges, s.tag))
		}
	}
	if len(candidates) == 2 && !slices.Contains(c.FixedBy, http.StatusNotFound) &&
		!hasCaller(steps.steps) && hasCaller(candidates[0]) && !hasCaller(candidates[1]) {
		slices.Reverse(candidates)
	}
	for _, exchanges := range candidates {
		a, isServed, err := s.servedTwice(ctx, exchanges)
		if err != nil {
			return nil, err
		}
		if isServed {
			return s.asHAR(ctx, a, dir)
		}
	}
	return nil, nil
}

func hasCaller(exchanges []*run.Exchange) bool {
	return slices.ContainsFunc(exchanges, func(x *run.Exchange) bool { return mask.Holds(x.Caller) })
}

// uncut returns the case's steps with all their inputs as a HAR file, if that differs and shows the problem too.
func (s *search) uncut(ctx context.Context, reduced *draft.Draft, dir string) (json.RawMessage, error) {
	exchanges := reduced.Uncut()
	if exchanges == nil {
		return nil, nil
	}
	return s.harIfShown(ctx, exchanges, dir)
}

func (s *search) harIfShown(ctx context.Context, exchanges []*run.Exchange, dir string) (json.RawMessage, error) {
	a, err := s.send(ctx, exchanges, nil)
	if err != nil {
		return nil, err
	}
	if shown, err := s.hasProblem(ctx, a); err != nil || !shown {
		return nil, err
	}
	return s.asHAR(ctx, a, dir)
}

func (s *search) servedTwice(ctx context.Context, exchanges []*run.Exchange) (a attempt, isServed bool, err error) {
	for range 2 {
		a, err = s.send(ctx, exchanges, nil)
		if err != nil || len(a.sent) < len(exchanges) || !served(a.sent[len(a.sent)-1].Status) {
			return a, false, err
		}
	}
	return a, true, nil
}

// withCase adds the member _case to a HAR file, and indents the whole for a reviewer.
func withCase(har []byte, c *Case) ([]byte, error) {
	var file struct {
		Log struct {
			Version json.RawMessage `json:"version"`
			Creator json.RawMessage `json:"creator"`
			Source  json.RawMessage `json:"_rejudge"`
			Entries json.RawMessage `json:"entries"`
			Case    *Case           `json:"_case"`
		} `json:"log"`
	}
	if err := json.Unmarshal(har, &file); err != nil {
		return nil, err
	}
	file.Log.Case = c
	var text bytes.Buffer
	err := report.EncodeJSON(&text, file)
	return text.Bytes(), err
}

// confirm replays the steps of the case as it will be written. Its document is below scratch.
func (s *search) confirm(ctx context.Context, c *Case, scratch string) (bool, error) {
	o := s.judge.Options
	o.BasePath = &c.BasePath
	if c.Document != "" {
		o.Spec = filepath.Join(scratch, c.Document)
	}
	judge, err := analyse.NewJudge(ctx, o)
	if err != nil {
		return false, err
	}
	for range confirmations {
		result, err := c.replay(ctx, judge, Options{Send: c.sending(s.options.Send)}, c.text)
		if err != nil {
			return false, err
		}
		s.outcome.Requests += int(result.Sent)
		if !result.has(Reproduced) {
			return false, nil
		}
	}
	return true, nil
}

// writeDocument puts the document into a folder of its own below dir, and returns the path to it from dir.
// The folder is named by a hash, so what is there already is the same.
func (s *search) writeDocument(dir string) (string, error) {
	if s.document == nil {
		return "", nil
	}
	folder := "document-" + s.document.Hash()[:8]
	for name, text := range s.document.Files {
		file := filepath.Join(dir, folder, filepath.FromSlash(name))
		if _, err := os.Lstat(file); err == nil {
			continue
		}
		if err := writeFile(file, text); err != nil {
			return "", err
		}
	}
	return path.Join(folder, s.document.Root), nil
}

func writeFile(path string, text []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return os.WriteFile(path, text, 0o666)
}
