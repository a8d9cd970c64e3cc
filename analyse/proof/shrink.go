package proof

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/rejudge/rejudge/analyse"
	"github.com/rejudge/rejudge/capture/discover"
	"github.com/rejudge/rejudge/capture/replay"
	"github.com/rejudge/rejudge/report"
)

// DefaultTries is how many tries go on one problem at most.
const DefaultTries = 300

// mostExamples is how many findings of a problem are tried before it counts as not reproduced.
const mostExamples = 3

// ShrinkOptions say which problems are shrunk, against what, and where their cases go.
type ShrinkOptions struct {
	// Problems are ids. With none, every error is shrunk.
	Problems []string
	// Tries is DefaultTries if 0.
	Tries int
	// Send is complete but for its Recording, which comes from the run.
	Send replay.Options

	Dir   string
	Force bool
}

// shrinker is what the problems of one run share.
type shrinker struct {
	*source
	options ShrinkOptions
	whole   *replay.Sequence
	player  *replay.Player
	// needs, logins and settings are as replay.Sequence gives them, for the examples and the control requests.
	needs, logins map[int64][]int64
	settings      map[int64][]replay.Setting
	// everSent holds the Seq of each exchange that any try has sent.
	everSent map[int64]bool
	sound    map[string]int64
	control  []int64
	// triggers are those that the report gives each problem.
	triggers map[string][]report.Trigger
}

// Shrink writes, for each problem that the target reproduces, the smallest case that still shows it.
func Shrink(ctx context.Context, r *analyse.Judged, o ShrinkOptions) (*Shrunk, error) {
	o.Tries = cmp.Or(o.Tries, DefaultTries)
	o.Send.Pace = &replay.Pace{}
	if o.Tries < 0 {
		return nil, errors.New("--tries must be above 0")
	}
	problems, err := problemsToShrink(ctx, r, o.Problems)
	if err != nil {
		return nil, err
	}
	for _, findings := range problems {
		if err := checkCasePath(r, casePath(r.Judge(), findings[0], o.Dir), o.Force); err != nil {
			return nil, err
		}
	}
	s, err := newShrinker(ctx, r, o, slices.Concat(problems...))
	if err != nil {
		return nil, err
	}
	shrunk := &Shrunk{Run: r.Input.Path, Problems: []*Outcome{}, Users: shareUsers(s.player.Users())}
	for i, findings := range problems {
		stage := fmt.Sprintf("shrinking problem %d of %d, tries", i+1, len(problems))
		outcome, err := s.shrink(ctx, findings, stage)
		if _, down := errors.AsType[*replay.UnreachableError](err); down {
			shrunk.Stopped = fmt.Sprintf("at problem %s, %v", findings[0].problem, err)
			break
		}
		if err != nil {
			return nil, err
		}
		shrunk.Problems = append(shrunk.Problems, outcome)
	}
	return shrunk, nil
}

// problemsToShrink returns the examples of each problem, in order of first sight.
func problemsToShrink(ctx context.Context, r *analyse.Judged, ids []string) (problems [][]finding, err error) {
	all, err := findingsOf(ctx, r)
	if err := cmp.Or(err, checkProblems(r, all, ids)); err != nil {
		return nil, err
	}
	at := map[string]int{}
	for _, f := range examples(all) {
		isError := newGroup(r.Judge(), f).Severity == report.Error
		if !slices.Contains(ids, f.problem) && (len(ids) > 0 || !isError) {
			continue
		}
		if _, known := at[f.problem]; !known {
			at[f.problem] = len(problems)
			problems = append(problems, nil)
		}
		problems[at[f.problem]] = append(problems[at[f.problem]], f)
	}
	return problems, nil
}

func casePath(j *analyse.Judge, f finding, dir string) string {
	return filepath.Join(dir, newGroup(j, f).kind()+"-"+f.problem+".har")
}

func checkCasePath(r *analyse.Judged, path string, force bool) error {
	if err := discover.CheckResultPath(path, []string{r.Input.Path}, nil); err != nil {
		return err
	}
	if discover.IsFile(filepath.Dir(path)) {
		return fmt.Errorf("%s is a file; name a folder for the cases", filepath.Dir(path))
	}
	if _, err := os.Lstat(path); err == nil && !force {
		return fmt.Errorf("%s exists; choose another folder, or replace it with --force", path)
	}
	return nil
}

// newShrinker refuses, before anything is sent, what the guard on writes does not allow.
func newShrinker(ctx context.Context, r *analyse.Judged, o ShrinkOptions, examples []finding) (s *shrinker, err error) {
	s = &shrinker{options: o, everSent: map[int64]bool{}}
	if s.source, err = describe(ctx, r); err != nil {
		return nil, err
	}
	if s.whole, err = wholeRun(ctx, r); err != nil {
		return nil, err
	}
	if s.sound, err = soundRequests(ctx, r); err != nil {
		return nil, err
	}
	if s.control, err = control(ctx, r, o.Send); err != nil {
		return nil, err
	}
	if s.triggers, err = triggersOf(ctx, r); err != nil {
		return nil, err
	}
	var faulty, controls []int64
	for _, f := range examples {
		faulty = append(faulty, f.exchanges()...)
		controls = append(controls, s.sound[f.route])
	}
	if s.settings, err = s.whole.Settings(faulty); err != nil {
		return nil, err
	}
	wanted := slices.Concat(faulty, seqsOf(settingsOf(s.settings, faulty)), controls, s.control)
	if s.needs, err = s.whole.Needs(wanted, o.Send); err != nil {
		return nil, err
	}
	if s.logins, err = s.whole.Logins(faulty, o.Send); err != nil {
		return nil, err
	}
	sequence, err := replay.InOrder(r.Run, union(s.needs, faulty))
	if err != nil {
		return nil, err
	}
	if s.player, err = s.source.player(sequence, o.Send); err != nil {
		return nil, err
	}
	return s, s.player.CheckAuth()
}

// shrink finds, confirms and writes the case of one problem.
func (s *shrinker) shrink(ctx context.Context, examples []finding, stage string) (*Outcome, error) {
	slices.SortStableFunc(examples, func(a, b finding) int {
		return cmp.Compare(len(union(s.needs, a.exchanges())), len(union(s.needs, b.exchanges())))
	})
	examples = examples[:min(len(examples), mostExamples)]
	search, err := s.newSearch(ctx, examples[0], stage)
	if err != nil {
		return nil, err
	}
	outcome := search.outcome
	start, err := search.reproduce(ctx, examples)
	if err != nil || start == nil {
		return outcome, err
	}
	reduced := search.reduce(ctx, start)
	if search.err != nil {
		return nil, search.err
	}
	err = inScratch(func(scratch string) error { return search.finish(ctx, start, reduced, scratch) })
	return outcome, err
}
