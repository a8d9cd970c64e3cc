package fold

import "testing"

func TestPath(t *testing.T) {
	for path, want := range map[string]string{
		"/v1/orders/17/lines/-3":                         "/v1/orders/{id}/lines/{id}",
		"/users/550e8400-e29b-41d4-a716-446655440000/":   "/users/{id}/",
		"/users/ann@example.com/keys/caf%C3%A9":          "/users/{id}/keys/{id}",
		"/commits/deadbeef/notes/xKqTzRbWpLmNa":          "/commits/{id}/notes/{id}",
		"/users/b0/tokens/REDACTED-AUTH":                 "/users/{id}/tokens/{id}",
		"/apis/rbac.k8s.io/v1beta1/oauth2/getUserByName": "/apis/rbac.k8s.io/v1beta1/oauth2/getUserByName",
		"": "",
	} {
		if got := Path(path); got != want {
			t.Errorf("%s became %s, want %s", path, got, want)
		}
	}
}
