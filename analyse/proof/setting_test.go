package proof_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/rejudge/rejudge/analyse"
	"github.com/rejudge/rejudge/analyse/proof"
)

// disguisedSettings look like the making of an item, or like a login.
var disguisedSettings = []string{
	`POST /config {"units":"oz"} -> 200 {"code":"OK"}`,
	`POST /config {"units":"oz"} -> 200 {"name":"main","units":"oz"}`,
	`POST /config {"units":"oz"} -> 200 {"ok":true,"requestId":"3f2b8c1e-9d4a-4e7b-a6c5-1b2d3e4f5a6b"}`,
	`PUT /config {"units":"oz","smtpPassword":"plum-jam-1932"} -> 200 {}`,
}

func TestASettingCountsWhateverItLooksLike(t *testing.T) {
	findings := proof.Options{Findings: true}
	refusing := answering(t, map[string]string{"": "403", "GET": "200"})
	for _, setting := range disguisedSettings {
		run := recorded(t, "GET /shelf -> 200", setting, "GET /report -> 500")
		for _, c := range []struct {
			target  string
			options proof.Options
			want    proof.Verdict
		}{
			{newScales(t, false), findings, proof.Reproduced},
			{newScales(t, true), findings, proof.Fixed},
			{refusing, findings, proof.Inconclusive},
			{refusing, proof.Options{}, proof.Inconclusive},
		} {
			c.options.Send.Target.URL = c.target
			r := replayed(t, run, analyse.Options{Checks: []string{"F100"}}, c.options)
			if r.Groups[0].Verdict != c.want {
				t.Errorf("after %s, want %s:\n%s", setting, c.want, r)
			}
		}
	}
}

func TestACaseKeepsASettingWhateverItLooksLike(t *testing.T) {
	for _, setting := range []string{disguisedSettings[0], disguisedSettings[3]} {
		run := recorded(t, "GET /shelf -> 200", setting, "GET /report -> 500", "GET /totals -> 500")
		result := shrunk(t, run, newScales(t, false), proof.ShrinkOptions{})
		second := result.Problems[1]
		method, _, _ := strings.Cut(setting, " ")
		if !slices.Equal(second.MayNeed, []string{method + " /config"}) {
			t.Error(result)
		}
		before := replayCase(t, second.File, newScales(t, false))
		after := replayCase(t, second.File, newScales(t, true))
		if before.ExitCode() != 1 || after.ExitCode() != 0 {
			t.Errorf("before:\n%s\nafter:\n%s", before, after)
		}
	}
}

func TestAPasswordChangeIsNotSentOnAGuessAndLeavesTheFixOpen(t *testing.T) {
	run := recorded(t,
		"GET /shelf -> 200", `PUT /config {"units":"oz","newPassword":"plum-jam-1932"} -> 200`, "GET /report -> 500",
	)
	o := proof.Options{Findings: true}
	o.Send.Target.URL = newScales(t, false)
	r := replayed(t, run, analyse.Options{}, o)
	if r.Sent != 2 || r.ExitCode() != 3 || !strings.Contains(r.String(), "may change a password") {
		t.Error(r)
	}
	o.Findings = false
	o.Send.Target.URL = newScales(t, true)
	if r := replayed(t, run, analyse.Options{}, o); r.ExitCode() != 0 {
		t.Error(r)
	}
}

func TestARefusedSettingIsNotTakenForASignUp(t *testing.T) {
	run := recorded(t,
		"GET /shelf -> 200",
		`PUT /config {"smtpPassword":"plum-jam-1932"} -> 200`,
		`PUT /mail {"smtpPassword":"plum-jam-1932"} -> 200`,
		"GET /report -> 500",
	)
	var o proof.Options
	o.Send.Target.URL = answering(t, map[string]string{"": "200", "PUT /config": "403"})
	if r := replayed(t, run, analyse.Options{}, o); r.ExitCode() != 3 {
		t.Error(r)
	}
}

func TestLoginsAndNewItemsThatAFindingDoesNotUseAreNotSent(t *testing.T) {
	const user = `{"username":"maud","password":"plum-jam-1932"}`
	run := recorded(t,
		"POST /register "+user+" -> 200 {}", "POST /login "+user+` -> 200 {"token":"k3Jd8sLq0Zx7Vb2NmP4t"}`,
		`POST /lids {"size":1} -> 200 {"id":1}`, "GET /shelf -> 200", "GET /report -> 500", "GET /lids/1 -> 200",
	)
	for o, want := range map[*proof.Options]int64{{Findings: true}: 2, {}: 6} {
		o.Send.Target.URL = answering(t, map[string]string{"": "200", "POST": "409"})
		r := replayed(t, run, analyse.Options{}, *o)
		if r.Sent != want || r.Groups[0].Verdict != proof.Fixed {
			t.Error(r)
		}
	}
}
