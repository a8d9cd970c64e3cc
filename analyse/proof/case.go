package proof

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/rejudge/rejudge/analyse"
	"github.com/rejudge/rejudge/capture/discover"
	"github.com/rejudge/rejudge/capture/replay"
	"github.com/rejudge/rejudge/capture/run"
)

// largestCase is the size above which a file is taken for an ordinary recording, and not searched.
const largestCase = 32 << 20

// Case is what a HAR file that shrink wrote says of itself, in its log's member "_case". The file's
// entries are the steps that show the problem, and nothing else.
type Case struct {
	// Problem is the problem's id in the run that was shrunk, and ID is its kind's.
	Problem string `json:"problem"`
	ID      string `json:"id"`
	// Document is a path from the folder of the case.
	Document string `json:"document,omitempty"`
	BasePath string `json:"basePath"`
	// Tag is in the name of each thing that the steps make. Every replay swaps it for a new one.
	Tag string `json:"tag,omitempty"`
	// FixedBy are the refusals that shrinking has shown to be a right answer, such as 404 where the problem
	// comes with any unknown id.
	FixedBy []int `json:"fixedBy,omitempty"`
	// Accounts gives the user of the auth file that each label stood for.
	Accounts map[string]string `json:"accounts,omitempty"`
	// Control is a HAR file whose last request the target must serve before the problem counts as fixed.
	Control json.RawMessage `json:"control,omitempty"`
	// Uncut is a HAR file of the same steps with all their inputs. It can still show a fix once the target
	// has grown stricter, and refuses one of the steps that were cut down.
	Uncut json.RawMessage `json:"uncut,omitempty"`
	// Context is a HAR file of the steps among the writes that they seemed not to need. Those had all been sent
	// to the target before, so on a fresh one the problem may need them after all.
	Context json.RawMessage `json:"context,omitempty"`

	path string
	text []byte
}

// ReadCase returns nil if path is anything but a case.
func ReadCase(path string) (*Case, error) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() > largestCase {
		return nil, nil //nolint:nilerr // Whoever opens it as a recording says what is wrong.
	}
	text, err := os.ReadFile(path)
	if err != nil || !bytes.Contains(text, []byte(`"_case"`)) {
		return nil, err
	}
	var file struct {
		Log struct {
			Case *Case `json:"_case"`
		}
	}
	err = json.Unmarshal(bytes.TrimPrefix(text, []byte("\ufeff")), &file)
	if _, mistyped := errors.AsType[*json.UnmarshalTypeError](err); mistyped && file.Log.Case != nil {
		return nil, fmt.Errorf("%s: its member _case is damaged: %w", path, err)
	}
	c := file.Log.Case
	if c == nil {
		return nil, nil
	}
	if c.ID == "" || c.Document != "" && !filepath.IsLocal(c.Document) {
		return nil, fmt.Errorf("%s: its member _case needs an id, and a document in or below its folder", path)
	}
	c.path, c.text = path, text
	return c, nil
}

// Judging completes the user's options with the case's document, base path and rule.
func (c *Case) Judging(o analyse.Options) analyse.Options {
	document := filepath.Join(filepath.Dir(c.path), c.Document)
	if o.Spec == "" && c.Document != "" && discover.IsFile(document) {
		o.Spec = document
	} else if o.Spec == "" && c.Document != "" && o.Note != nil {
		o.Note(fmt.Sprintf("The case's document %s is missing; give it with --spec.", document))
	}
	if o.BasePath == nil {
		o.BasePath = &c.BasePath
	}
	if len(o.Checks) == 0 {
		o.Checks = []string{"default", c.ID}
	}
	return o
}

// Replay sends the case's steps and says whether its problem is still there. j has the options of Judging.
func (c *Case) Replay(ctx context.Context, j *analyse.Judge, o Options) (*Result, error) {
	if o.Where != "" || len(o.Problems) > 0 {
		return nil, fmt.Errorf("%s is a case, which is sent whole; leave out --where and --problem", c.path)
	}
	if o.Dir != "" && discover.Within(c.path, o.Dir) {
		return nil, fmt.Errorf("%s holds the case; store the replay in another folder", o.Dir)
	}
	o.Send = c.sending(o.Send)
	result, err := c.replay(ctx, j, o, c.text)
	if err != nil || o.SendOnly || result.Stopped || result.has(Reproduced) || result.ExitCode() == 1 {
		return result, err
	}
	if c.Context != nil && !mayWrite(o.Send) {
		return nil, fmt.Errorf("%s: the steps do not show the problem, but it may need the writes in its context, "+
			"and the target is not on loopback; pass --allow-writes", c.path)
	}
	// The new run that is kept is the one of the steps themselves.
	o.Dir = ""
	return c.secondOpinion(ctx, j, o, result)
}

// secondOpinion sends the fuller forms of steps that did not show the problem. Any of them that shows it
// outweighs the steps, and one that shows a fix settles what the steps left open.
func (c *Case) secondOpinion(ctx context.Context, j *analyse.Judge, o Options, result *Result) (*Result, error) {
	for _, form := range []struct {
		har  []byte
		with string
	}{
		{c.Uncut, "all their inputs"},
		{c.Context, "the earlier writes that shrink had dropped"},
	} {
		if form.har == nil {
			continue
		}
		again, err := c.replay(ctx, j, o, form.har)
		if err != nil {
			return nil, err
		}
		again.Notes = append(again.Notes, "the cut-down steps proved nothing, so they went again with "+form.with)
		if again.has(Reproduced) || again.failsAnew(c.ID) || again.Stopped {
			return again, nil
		}
		if result.has(Inconclusive) && again.has(Fixed) {
			result = again
		} else if result.has(Fixed) && !again.has(Fixed) {
			result.Notes = append(result.Notes, "the steps went again with "+form.with+", and that proved nothing")
		}
	}
	return result, nil
}

// has reports whether the problem of a case has a verdict.
func (r *Result) has(v Verdict) bool {
	return slices.ContainsFunc(r.Groups, func(g *Group) bool { return g.ofCase && g.Verdict == v })
}

// failsAnew reports whether the replay fails with a new problem of a kind. That may be the case's own bug, with
// another message or on another line.
func (r *Result) failsAnew(id string) bool {
	isNew := func(g *Group) bool { return g.ID == id && g.Verdict == New }
	return r.ExitCode() == 1 && slices.ContainsFunc(r.Groups, isNew)
}

func (c *Case) replay(ctx context.Context, j *analyse.Judge, o Options, har []byte) (result *Result, err error) {
	err = c.open(ctx, j, har, func(s *source, scratch string) error {
		p, err := c.plan(ctx, s.Judged, o)
		if err != nil {
			return err
		}
		t, err := s.try(ctx, p, o, scratch)
		if err != nil {
			return err
		}
		shows := slices.ContainsFunc(t.found, func(f finding) bool { return t.isTried(f.problem) })
		if c.Control != nil && !shows && !o.SendOnly && !t.stopped {
			t.controlSent = true
			if t.controlServed, err = c.serves(ctx, j, o.Send, t); err != nil {
				return err
			}
		}
		result = t.result(s.Judged, o)
		result.Run = c.path
		return nil
	})
	return result, err
}

func (t *trial) isTried(problem string) bool {
	return slices.ContainsFunc(t.tried, func(f finding) bool { return f.problem == problem })
}

// sending gives each label the user of the auth file that it had, unless --auth says otherwise.
func (c *Case) sending(o replay.Options) replay.Options {
	for label, name := range c.Accounts {
		if slices.ContainsFunc(o.Accounts, func(a *replay.Account) bool { return a.Name == name }) {
			o.Auth = append([]string{label + "=@" + name}, o.Auth...)
		}
	}
	if o.Pace == nil {
		o.Pace = &replay.Pace{}
	}
	return o
}

// open imports one of the case's HAR files, with a new tag.
func (c *Case) open(
	ctx context.Context, j *analyse.Judge, har []byte, use func(s *source, scratch string) error,
) error {
	if c.Tag != "" {
		har = bytes.ReplaceAll(har, []byte(c.Tag), []byte(replay.NewTag()))
	}
	return inScratch(func(scratch string) (err error) {
		path := filepath.Join(scratch, filepath.Base(c.path))
		if err := os.WriteFile(path, har, 0o600); err != nil {
			return err
		}
		r, err := j.Open(ctx, analyse.Input{Path: path, Recording: true})
		if err != nil {
			return fmt.Errorf("%s: %w", c.path, err)
		}
		defer func() { err = errors.Join(err, r.Close()) }()
		s, err := describe(ctx, r)
		if err != nil {
			return err
		}
		// A step with no credential is meant to have none.
		s.recording.HadCallers = true
		return use(s, scratch)
	})
}

// plan tries the findings of the case's problem. That has another id without its document, or after an
// edit, and then every finding of its kind is tried.
func (c *Case) plan(ctx context.Context, r *analyse.Judged, o Options) (*plan, error) {
	p, err := makePlan(ctx, r, Options{SendOnly: o.SendOnly})
	if err != nil {
		return nil, err
	}
	p.ofCase, p.sound = c, nil
	known := slices.ContainsFunc(p.tried, func(f finding) bool { return f.problem == c.Problem })
	p.tried = slices.DeleteFunc(p.tried, func(f finding) bool {
		return f.id != c.ID || known && f.problem != c.Problem
	})
	return p, nil
}

// serves reports whether the target serves the case's control request.
func (c *Case) serves(ctx context.Context, j *analyse.Judge, o replay.Options, t *trial) (isServed bool, err error) {
	err = c.open(ctx, j, c.Control, func(s *source, _ string) error {
		sequence, err := wholeRun(ctx, s.Judged)
		if err != nil {
			return err
		}
		o.Concurrency = 1
		player, err := s.player(sequence, o)
		if err != nil {
			return err
		}
		var last replay.Result
		err = player.Play(ctx, &memory{}, func(result replay.Result) { last = result })
		isServed = last.Exchange != nil && served(last.Exchange.Status)
		if last.Exchange != nil && !isServed {
			t.remarks = append(t.remarks, fmt.Sprintf("the control request, %s %s, got %s",
				last.Recorded.Method, last.Recorded.Target, statusName(last.Exchange.Status)))
		}
		if _, down := errors.AsType[*replay.UnreachableError](err); down {
			return nil
		}
		return err
	})
	return isServed, err
}

// memory holds the exchanges of a short play, unmasked.
type memory struct {
	exchanges []*run.Exchange
	secrets   []string
}

func (m *memory) Know(secret string) { m.secrets = append(m.secrets, secret) }

func (m *memory) AddDecoded(x *run.Exchange) { m.exchanges = append(m.exchanges, x.Clone()) }

func (m *memory) Err() error { return nil }
