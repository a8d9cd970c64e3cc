package replay

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/rejudge/rejudge/capture/run"
)

// settingsAfter returns the settings of a run of lines such as `PUT /config {"a":1} -> 200`, as seen from its end.
func settingsAfter(t *testing.T, lines ...string) []Setting {
	t.Helper()
	var exchanges []*run.Exchange
	for _, line := range append(lines, "GET /report -> 500") {
		request, reply, _ := strings.Cut(line, " -> ")
		exchanges = append(exchanges, exchange(request, reply))
	}
	last := int64(len(exchanges))
	settings, err := sequence(t, exchanges...).Settings([]int64{last})
	if err != nil {
		t.Fatal(err)
	}
	return settings[last]
}

func TestWhatASettingIs(t *testing.T) {
	const uuid = "3f2b8c1e-9d4a-4e7b-a6c5-1b2d3e4f5a6b"
	const config, pet, user = `POST /config {"rate":0} -> `, `POST /pets {"age":1} -> `, `{"username":"maud","password":"§.1"}`
	// Each key is a run, with a semicolon between exchanges. A star marks a setting that may change a password.
	for lines, want := range map[string]string{
		config + `200 {"code":"OK"}`:                                               "1",
		config + `200 {"code":"OK"}; GET /config/OK -> 404`:                        "1",
		config + `200 {"name":"main"}; PUT /config {"name":"main"} -> 200`:         "1 2",
		config + `202 {"id":"` + uuid + `"}; GET /jobs/` + uuid + ` -> 200`:        "1",
		config + `202 Location: /config/jobs/7||`:                                  "1",
		config + `303 Location: /config/saved||; GET /config/saved -> 200`:         "1",
		`PUT /config {"rate":0,"smtpPassword":"§.1"} -> 200`:                       "1",
		`PUT /config {"smtp":{"password":"§.1"}} -> 200`:                           "1",
		`POST /config {"smtpPassword":"§.1"} -> 200 {"apiKey":"§.2"}`:              "1",
		`POST /config?rate=0&access_token=§.1 -> 200`:                              "1",
		`POST /config/session {"minutes":0} -> 200`:                                "1",
		`POST /config/rate 0 -> 200`:                                               "1",
		`PUT /features/dark-mode -> 204`:                                           "1",
		pet + `201 {"id":"` + uuid + `"}; POST /config?mascot=` + uuid + ` -> 200`: "2",
		pet + `201 {"id":1}; PUT /pets/1 {"age":2} -> 200`:                         "",
		pet + `200 {"id":1}; PUT /pets/1.json {"age":2} -> 200`:                    "",
		pet + `200 Location: http://h/pets/1||`:                                    "",
		pet + `302 Location: /pets/1||; GET /pets/1 -> 200`:                        "",
		pet + `400; DELETE /pets/1 -> 204; POST /reset?access_token=§.1 {} -> 200`: "",
		`POST /register ` + user + ` -> 200; POST /login ` + user + ` -> 200`:      "",
		`POST /enter ` + user + ` -> 200 {"token":"§.2"}`:                          "",
		`POST /refresh {"token":"§.2"} -> 200; POST /logout {"all":true} -> 200`:   "",
		`POST /config/mail ` + user + ` -> 200`:                                    "1*",
		`PATCH /me {"rate":0,"new_password":"§.1"} -> 200`:                         "1*",
		`POST /me/change-password {"old":"a","new":"b"} -> 200 {"token":"§.2"}`:    "1*",
	} {
		var got []string
		for _, setting := range settingsAfter(t, strings.Split(lines, "; ")...) {
			text := fmt.Sprint(setting.Seq)
			if setting.MayChangePassword {
				text += "*"
			}
			got = append(got, text)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("the settings of %s are %q, want %q", lines, got, want)
		}
	}
}

func TestAFloodOfWritesToOnePathPushesOutNoOtherSetting(t *testing.T) {
	lines := []string{`PATCH /config {"rate":0} -> 200`, `PATCH /config {"units":"oz"} -> 200`}
	lines = append(lines, slices.Repeat([]string{`POST /notes {"text":"a"} -> 200 {"id":1}`}, 50)...)
	got := settingsAfter(t, lines...)
	if len(got) != mostSettings || got[0].Seq != 1 || got[1].Seq != 2 || got[mostSettings-1].Seq != 52 {
		t.Errorf("got %+v", got)
	}
}
