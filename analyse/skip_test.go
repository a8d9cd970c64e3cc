package analyse_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/rejudge/rejudge/analyse"
	"github.com/rejudge/rejudge/analyse/rules"
	"github.com/rejudge/rejudge/queries"
)

var skipRounds = flag.Int("skip-rounds", 2, "how many changed cases to try for each rule")

// A user's rule is checked and never skipped, so a copy of a built-in one shows that it needs no check, and that its
// skipWithout loses no verdict. The traffic is one of the rule's cases, with some statuses and methods changed.
func TestABuiltInRuleJudgesAsAUsersCopyOfIt(t *testing.T) {
	files, _ := filepath.Glob("rules/builtin/*.cases")
	for i, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			t.Parallel()
			text := string(must(os.ReadFile(strings.TrimSuffix(file, ".cases") + ".sql")))
			id := must(rules.Parse(file, text)).ID
			copied := filepath.Join(t.TempDir(), "copy.sql")
			if err := os.WriteFile(copied, []byte(asUsersRule(text, id)), 0o600); err != nil {
				t.Fatal(err)
			}
			random := rand.New(rand.NewPCG(1, uint64(i)))
			for range *skipRounds {
				s, document := changedCase(random, must(txtar.ParseFile(file)))
				s.options.Rules, s.options.Checks = []string{copied}, []string{id, "COPY"}
				if differing := differingVerdicts(t, s, document); len(differing) > 0 {
					t.Errorf("only one of the two has a verdict on the exchanges %v of %s", differing, outline(s))
				}
			}
		})
	}
}

func asUsersRule(text, id string) string {
	isBuiltInOnly := func(line string) bool {
		return strings.HasPrefix(line, "-- code:") || strings.HasPrefix(line, "-- switch:")
	}
	lines := slices.DeleteFunc(strings.Split(text, "\n"), isBuiltInOnly)
	return strings.Replace(strings.Join(lines, "\n"), id, "COPY", 1)
}

func changedCase(random *rand.Rand, cases *txtar.Archive) (*transcript, []byte) {
	isDocument := func(section txtar.File) bool { return section.Name == "openapi.yaml" }
	at := random.IntN(len(cases.Files))
	for isDocument(cases.Files[at]) {
		at++
	}
	document := must(os.ReadFile("rules/builtin/cases.yaml"))
	for _, section := range cases.Files[:at] {
		if isDocument(section) {
			document = section.Data
		}
	}
	statuses := []int{101, 200, 201, 202, 204, 299, 302, 400, 401, 403, 404, 410, 500, 503, 600}
	methods := []string{"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"}
	s := parseTranscript(string(cases.Files[at].Data))
	s.exchanges = s.exchanges[random.IntN(len(s.exchanges)):]
	s.exchanges = s.exchanges[:min(len(s.exchanges), 5)]
	if x := s.exchanges[random.IntN(len(s.exchanges))]; x.Status != 0 {
		x.Status = statuses[random.IntN(len(statuses))]
	}
	if random.IntN(3) == 0 {
		s.exchanges[random.IntN(len(s.exchanges))].Method = methods[random.IntN(len(methods))]
	}
	return s, document
}

func differingVerdicts(t *testing.T, s *transcript, document []byte) []int64 {
	t.Helper()
	judge := must(analyse.NewJudge(t.Context(), s.options))
	judged := must(judge.Open(t.Context(), analyse.Input{Path: s.store(t, document)}))
	defer func() { _ = judged.Close() }()
	const query = `SELECT seq FROM (SELECT seq, summary FROM findings UNION ALL SELECT seq, reason FROM not_checked)
		GROUP BY seq, summary HAVING count(*) <> 2`
	return must(analyse.Select(t.Context(), must(judged.SQL(t.Context())), query, queries.Single[int64]))
}

func outline(s *transcript) (lines []string) {
	for _, x := range s.exchanges {
		lines = append(lines, fmt.Sprintf("%s %s -> %d;", x.Method, x.Target, x.Status))
	}
	return lines
}
