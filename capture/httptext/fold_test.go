package httptext

import "testing"

func TestFoldPath(t *testing.T) {
	for target, want := range map[string]string{
		"/projects/7/archive?force=1":                "/projects/{id}/archive",
		"/a/3f2504e0-4f89-11d3-9a0c-0305e82c3301/":   "/a/{id}/",
		"/a/p1/b/user-2/c/507f1f77bcf86cd799439011":  "/a/{id}/b/{id}/c/{id}",
		"/users/ann%40example.com/files/a%20b":       "/users/{id}/files/{id}",
		"/api/v1beta1/v2.1/oauth2/i18n/2fa/k8s-jobs": "/api/v1beta1/v2.1/oauth2/i18n/2fa/k8s-jobs",
		"/users/@me/items:batchGet/$count/feed.json": "/users/@me/items:batchGet/$count/feed.json",
		"": "",
	} {
		if got := FoldPath(target); got != want {
			t.Errorf("%s folds to %s, want %s", target, got, want)
		}
	}
}
