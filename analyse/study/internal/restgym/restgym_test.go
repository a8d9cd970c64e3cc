package restgym

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rejudge/rejudge/analyse/internal/contract"
	"github.com/rejudge/rejudge/capture/run"
)

func TestRESTgymsKnownAnswers(t *testing.T) {
	for _, test := range []struct {
		templates, requests string
		want                int
	}{
		{"/users/{id} /users/me", "GET/users/me GET/users/ GET/api/v1/users/7 GET/users//7?x=1 HEAD/users/7", 0},
		{"/posts /users/{id}/posts", "GET/users/7/posts", 0},
		{"/users/{id}/posts /posts", "GET/posts/", 1},
		{"/a/{x}", "GET/a/1/a/2 POST/a/1", -1},
		{"/a.json", "GET/a-json", 0},
	} {
		text := "openapi: 3.0.3\npaths:\n"
		for template := range strings.FieldsSeq(test.templates) {
			text += fmt.Sprintf("  %q: {get: {responses: {}}}\n", template)
		}
		d, err := contract.Parse(&run.Document{Root: "api.yaml", Files: map[string][]byte{"api.yaml": []byte(text)}})
		if err != nil {
			t.Fatal(err)
		}
		m, err := New(d)
		if err != nil {
			t.Fatal(err)
		}
		for request := range strings.FieldsSeq(test.requests) {
			method, target, _ := strings.Cut(request, "/")
			if got := m.Credit(method, "/"+target, func(int) bool { return true }); got != test.want {
				t.Errorf("%s among %s: %d, want %d", request, test.templates, got, test.want)
			}
			if got := m.Credit(method, "/"+target, func(o int) bool { return o != test.want }); got != -1 {
				t.Errorf("%s went to %d once its own operation was covered", request, got)
			}
		}
	}
}
