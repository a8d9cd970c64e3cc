package mask

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/rejudge/rejudge/capture/run"
)

func message(lines ...string) run.Message {
	return run.Message{Headers: run.Headers(strings.Join(lines, "\r\n") + "\r\n"), HeadersState: run.Whole, BodyState: run.Whole}
}

func numbered(s string) string { return strings.ReplaceAll(s, "§", run.Mask) }

func TestRequestCredentials(t *testing.T) {
	schemes := []Scheme{{"a", "header", "X-Door"}, {"b", "query", "door"}, {"c", "cookie", "sid"}}
	for _, c := range []struct{ target, header, wantTarget, wantHeader, caller string }{
		{"/a", "Accept: */*", "/a", "Accept: */*", "anonymous"},
		{"/a", "authorization:  bearer abc ", "/a", "authorization:  bearer §.1 ", "§.1"},
		{"/a", "Authorization: hunter two", "/a", "Authorization: §.1", "§.1"},
		{"/a", "Authorization: ", "/a", "Authorization: ", "anonymous"},
		{"/a", "Authorization: Bearer a\r\n b", "/a", "Authorization: Bearer §.1\r\n §.2", "§.1"},
		{"/a", "Authorization: [Filtered]", "/a", "Authorization: §", "§"},
		{"/a", "Authorization: Bearer §.oauth", "/a", "Authorization: Bearer §.oauth", "§.oauth"},
		{"/a", "_OMITTED_AUTH_TOKEN_", "/a", "§", "§"},
		{"/a", `Cookie: seen=1; theme="dark"; none=`, "/a", `Cookie: seen=§.1; theme="§.2"; none=`, "anonymous"},
		{"/a?token=x", "Cookie: seen=1; sid=2", "/a?token=§.1", "Cookie: seen=§.2; sid=§.3", "§.3"},
		{"/a?door=b%2Fc&n=1", "x-door: b/c", "/a?door=§.1&n=1", "x-door: §.1", "§.1"},
		{"/a?api%5Fkey=1", "X-Api-Key: 2", "/a?api%5Fkey=§.1", "X-Api-Key: §.2", "§.1+§.2"},
		{"/a?key=name&pageToken=7&password=p&pwd=hunter2&token=", "Idempotency-Key: 1", "/a?key=name&pageToken=7&password=p&pwd=§.1&token=", "Idempotency-Key: 1", "anonymous"},
		{"/a;jsessionid=77/b?keyword=%5BFiltered%5D", "X-CSRF-Token: 1", "/a;jsessionid=§.1/b?keyword=§", "X-CSRF-Token: §.2", "§.1"},
		{"/a", "Referer: http://u:p@h/?access_token=1&b=2", "/a", "Referer: http://§.1@h/?access_token=§.2&b=2", "anonymous"},
		{"/a?to=%2Fb%3fn%3D1%26access_token%3Dx%26m%3D2&o=%3Fdoor%3Dy", "Accept: */*", "/a?to=%2Fb%3fn%3D1%26access_token%3D§.1%26m%3D2&o=%3Fdoor%3D§.2", "Accept: */*", "anonymous"},
		{"/a?serviceKey=1&csv2=2", "X-Api-Key-V2: 1", "/a?serviceKey=§.1&csv2=2", "X-Api-Key-V2: §.1", "§.1"},
		{"/a", "Set-Cookie: a=1; Expires=Wed, 21 Oct 2026 07:28:00 GMT, b=2; Path=/,c=3", "/a", "Set-Cookie: a=§.1; Expires=Wed, 21 Oct 2026 07:28:00 GMT, b=§.2; Path=/,c=§.3", "anonymous"},
		{"/a", "Sec-WebSocket-Protocol: chat, access_token, abc123", "/a", "Sec-WebSocket-Protocol: chat, access_token, §.1", "anonymous"},
		{"/a", "Sec-WebSocket-Protocol: Authorization, Basic, YW5uOmh1", "/a", "Sec-WebSocket-Protocol: Authorization, Basic, §.1", "anonymous"},
		{"/a", "Sec-WebSocket-Protocol: bearer.k8s.io.YWJjZGVmLjAxMjM0, token.v1.json", "/a", "Sec-WebSocket-Protocol: bearer.k8s.io.§.1, token.v1.json", "anonymous"},
		{"/a", "Sec-WebSocket-Protocol: token\r\nSec-WebSocket-Protocol: abc123", "/a", "Sec-WebSocket-Protocol: token\r\nSec-WebSocket-Protocol: §.1", "anonymous"},
		{"/a", "Sec-WebSocket-Protocol: token, dev-secret", "/a", "Sec-WebSocket-Protocol: token, §.1", "anonymous"},
		{"/a", "Sec-WebSocket-Protocol: chat, token=E49cbFDBD3Dd", "/a", "Sec-WebSocket-Protocol: chat, token=§.1", "anonymous"},
		{"/a", "Sec-WebSocket-Protocol: Bearer 3bfc5B5a8c19Ad27", "/a", "Sec-WebSocket-Protocol: Bearer §.1", "anonymous"},
		{
			"/a", "Sec-WebSocket-Protocol: graphql-transport-ws, v4.channel.k8s.io, bearer.k8s.io.q7Zx2Lk9Vb4Nm8Rt1Yp6Wc3Hd5Fg0JsA",
			"/a", "Sec-WebSocket-Protocol: graphql-transport-ws, v4.channel.k8s.io, bearer.k8s.io.§.1", "anonymous",
		},
		{"/keys/0123456789abcdef", "X-Door: 0123456789abcdef", "/keys/§.1", "X-Door: §.1", "§.1"},
	} {
		x := run.Exchange{Target: c.target, Request: message(numbered(c.header))}
		sent := x
		original := bytes.Clone(x.Request.Headers)
		New(Options{Schemes: schemes}).Exchange(&x)
		got := []string{x.Target, strings.TrimSuffix(string(x.Request.Headers), "\r\n"), x.Caller, Caller(&x, schemes)}
		if want := []string{numbered(c.wantTarget), numbered(c.wantHeader), numbered(c.caller), numbered(c.caller)}; !reflect.DeepEqual(got, want) {
			t.Errorf("%s, %s:\n got %q\nwant %q", c.target, c.header, got, want)
		}
		kept := sent
		New(Options{Schemes: schemes, Keep: true}).Exchange(&kept)
		if kept.Target != c.target || !bytes.Equal(kept.Request.Headers, original) || kept.Caller != x.Caller {
			t.Errorf("%s, %s: keeping secrets gave %+v", c.target, c.header, kept)
		}
	}
}

func TestEchoes(t *testing.T) {
	x := run.Exchange{
		Origin: "http://me:pw@host", Target: "/?token=application/json",
		Request: message("Authorization: Bearer abcdefgh/ijklmnop=", "X-Api-Key: short"),
		Reply:   message("Content-Type: application/json", "X-Seen: abcdefgh%2Fijklmnop%3D", "Set-Cookie: s=0123456789abcdef; Path=/"),
	}
	x.Reply.Body = []byte(`["abcdefgh\/ijklmnop=","short","0123456789abcdef"]`)
	New(Options{}).Exchange(&x)
	want := numbered("http://§.1@host Content-Type: application/json\r\nX-Seen: §.3\r\nSet-Cookie: s=§.5; Path=/\r\n" + `["§.3","short","§.5"]`)
	if got := x.Origin + " " + string(x.Reply.Headers) + string(x.Reply.Body); got != want {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestEchoOfTheTokenWithinACredential(t *testing.T) {
	const token, path = "0123456789abcdef", "/v1/pets/12345678"
	for _, value := range []string{"Custom " + token, `Token token="` + token + `"`, "key=" + token, `Digest uri="` + path + `", response=` + token} {
		x := run.Exchange{Request: message("Authorization: " + value), Reply: run.Message{Body: []byte(path + " refuses " + token)}}
		if New(Options{}).Exchange(&x); !strings.HasPrefix(string(x.Reply.Body), numbered(path+" refuses §.")) {
			t.Errorf("%s: %s", value, x.Reply.Body)
		}
	}
}

func TestCallerUnderLaterSchemes(t *testing.T) {
	schemes := []Scheme{{In: "header", Key: "X-Door"}}
	caller := func(header string) string { return Caller(&run.Exchange{Request: message(header)}, schemes) }
	if a, b := caller("X-Door: alice"), caller("X-Door: bob"); a == b || a == run.Anonymous || strings.Contains(a, "alice") {
		t.Errorf("callers %q and %q", a, b)
	}
	if got := Caller(&run.Exchange{}, schemes); got != "" {
		t.Errorf("with no headers recorded the caller is %q", got)
	}
}

var sharedTexts = [][2]string{
	{`{"next":"/p?access_token=canary2&n=1"}`, `{"next":"/p?access_token=§&n=1"}`},
	{`{"next":"\/p?a=1\u0026api_key\u003dcanary2"}`, `{"next":"\/p?a=1\u0026api_key\u003d§"}`},
	{`{"key": "k", "primaryKey": "id", "password": "a\"b", "token": null, "secret": ""}`, `{"key": "§", "primaryKey": "id", "password": "§", "token": null, "secret": ""}`},
	{`{"credentials":{"a":["x",1],"b":"y"},"c":"z","pin":1234,"tokens":12}`, `{"credentials":{"a":["§",1],"b":"§"},"c":"z","pin":"§","tokens":12}`},
	{`{"raw":"{\"password\":\"a\\\"b\",\"n\":\"c\"}"}`, `{"raw":"{\"password\":\"§\",\"n\":\"c\"}"}`},
	{`[{"name":"Authorization","value":"x"},{"key":"secret","value":"y"}]`, `[{"name":"Authorization","value":"§"},{"key":"§","value":"§"}]`},
	{`{"u":"/p?token=","n":"x"}`, `{"u":"/p?token=","n":"x"}`},
	{`{"password_old":"a","secretValue":"b","secretary":"c"}`, `{"password_old":"§","secretValue":"§","secretary":"c"}`},
	{`{"password":"cut sho`, `{"password":"§`},
	{`user%5Bpassword%5D=x&to=%2Fp%3Ftoken%3Dabc%26n%3D1`, `user%5Bpassword%5D=§&to=%2Fp%3Ftoken%3D§%26n%3D1`},
	{`<a><password>x y</password><input name="_csrf" value="z"></a>`, `<a><password>§</password><input name="_csrf" value="§"></a>`},
	{"--b\r\nContent-Disposition: form-data; name=\"password\"\r\n\r\nx\r\n--b--", "--b\r\nContent-Disposition: form-data; name=\"password\"\r\n\r\n§\r\n--b--"},
	{`postgres://me:pw@db/x and Bearer canary1 and eyJhbGciOiJI.eyJzdWIi.c2ln`, `postgres://§@db/x and Bearer § and §`},
	{`6a3e9b221eb250de6e79101239eeac1619cce1ce ghp_aaaaaaaaaaaaaaaa q3Zk+9xYb/2LmN8vR4tUw1aB5cD7eF0gH6iJ2kLs9P4=`, `§ § §`},
	{`"-----BEGIN RSA PRIVATE KEY-----\nab\n-----END"`, `"-----BEGIN RSA PRIVATE KEY-----§-----END"`},
	{"--b\r\nContent-Disposition: form-data; name=\"user[password]\"\r\n\r\nx\r\n--b--", "--b\r\nContent-Disposition: form-data; name=\"user[password]\"\r\n\r\n§\r\n--b--"},
	{"--b\r\nContent-Disposition: form-data; name=password\r\n\r\nx\r\n--b--", "--b\r\nContent-Disposition: form-data; name=password\r\n\r\n§\r\n--b--"},
	{`<w:Password Type="t">x</w:Password><password><![CDATA[a<b]]></password><token/><a>b</a>`, `<w:Password Type="t">§</w:Password><password><![CDATA[§]]></password><token/><a>b</a>`},
	{`<auth password="x">y</auth><auth token="x"/>`, `<auth password="§">§</auth><auth token="§"/>`},
	{`v=%7B%22password%22%3A%22a%5C%22b%22%2C%22n%22%3A%22c%22%7D`, `v=%7B%22password%22%3A%22§%22%2C%22n%22%3A%22c%22%7D`},
	{`{&quot;api_key&quot;: &quot;x&quot;, &quot;n&quot;: 1}`, `{&quot;api_key&quot;: &quot;§&quot;, &quot;n&quot;: 1}`},
	{`{"db_pass":"a","newPwd":"b","new_password_again":"c","bypass":"d","OAuth":"e"}`, `{"db_pass":"§","newPwd":"§","new_password_again":"§","bypass":"d","OAuth":"e"}`},
	{`{"error": "invalid token: 'abc", "trace": "t1"}`, `{"error": "invalid token: '§", "trace": "t1"}`},
	{`["Missing field 'password': ", "KeyError 'token': [Errno 2", "x"]`, `["Missing field 'password': ", "KeyError 'token': [Errno 2", "x"]`},
	{"a: b\npassword: correct horse\nc: d", "a: b\npassword: §\nc: d"},
	{"-----BEGIN RSA PRIVATE KEY-----\nProc-Type: 4\nab\n-----END", "-----BEGIN RSA PRIVATE KEY-----§-----END"},
	{`[{"name":"DB_PASSWORD","type":"t","value":"x"},{"value":"y","name":"API_TOKEN"},{"value":"z","name":"n"}]`, `[{"name":"DB_PASSWORD","type":"t","value":"§"},{"value":"§","name":"API_TOKEN"},{"value":"z","name":"n"}]`},
	{`[{"name":"user[password]","value":"x"},{"field":"password[]","value":"y"}]`, `[{"name":"user[password]","value":"§"},{"field":"password[]","value":"§"}]`},
	{"a\nCookie: a=1; sid=\"x\"\npassword: my p@ss, word \r\nsecret: \"!x\"<br>b", "a\nCookie: §\npassword: § \r\nsecret: \"§\"<br>b"},
	{"Authorization: SharedKey me:eA==\nAccept: */*", "Authorization: §\nAccept: */*"},
	{`{"a":"\nCookie: a=1; sid=\"x\"\r\nb\nAuthorization: Splunk x-1","c":1}`, `{"a":"\nCookie: §\r\nb\nAuthorization: §","c":1}`},
	{`["sent Authorization: Custom abcdefg123456 in vain","got Cookie: a=b; c=d","authorization: header missing"]`, `["sent Authorization: Custom § in vain","got Cookie: §","authorization: header missing"]`},
	{`{'m': 'got Cookie: a=b; c="d e"; f=g', 'password': "x"}`, `{'m': 'got Cookie: §', 'password': "§"}`},
	{`{"a":"{\"m\":\"got Cookie: a=b\",\"error\":1}"}`, `{"a":"{\"m\":\"got Cookie: §\",\"error\":1}"}`},
	{"a\nToken: b <input name=\"password\"\n value=\"x\">", "a\nToken: § <input name=\"password\"\n value=\"§\">"},
	{"a\nsecret: bad -----BEGIN RSA PRIVATE KEY-----\nab\ncd\n-----END", "a\nsecret: §-----END"},
	{`{"cut":"\npassword: x y\\","c":`, `{"cut":"\npassword: §","c":`},
	{`<auth password="x"><![CDATA[y]]></auth>`, `<auth password="§"><![CDATA[§]]></auth>`},
	{"--b\nContent-Disposition: form-data;\n name=password\n\nx\n--b--", "--b\nContent-Disposition: form-data;\n name=password\n\n§\n--b--"},
	{`{"errors":{"password":"must not be blank","token":["is expired"],"secret":"required"}}`, `{"errors":{"password":"must not be blank","token":["is expired"],"secret":"required"}}`},
	{`password: must not be blank, email: must be an address`, `password: must not be blank, email: must be an address`},
	{`Authorization: Bearer §.2`, `Authorization: Bearer §.2`},
	{`bad token: expired; /password: expected string`, `bad token: expired; /password: expected string`},
	{`createRbacAuthorizationV1NamespacedRoleBinding 123e4567-e89b-12d3-a456-426614174000`, `createRbacAuthorizationV1NamespacedRoleBinding 123e4567-e89b-12d3-a456-426614174000`},
}

func TestShareText(t *testing.T) {
	for _, c := range sharedTexts {
		if got := ShareText(numbered(c[0])); got != numbered(c[1]) {
			t.Errorf("got  %s\nwant %s", got, numbered(c[1]))
		}
	}
}

func TestASecretOnTheFirstLineOfYAML(t *testing.T) {
	if got := ShareText("password: swordfish\nuser: me"); got != numbered("password: §\nuser: me") {
		t.Error(got)
	}
}

func TestEachSecretInAMaskedLineIsLookedFor(t *testing.T) {
	var x run.Exchange
	for n := range 80 {
		x.Reply.Body = fmt.Appendf(x.Reply.Body, "token: abcdef%d, z\n", n/2)
	}
	x.Reply.Body = append(x.Reply.Body, "Cookie: a=1; token=canary123\nno session canary123"...)
	if Share(&x); strings.Contains(string(x.Reply.Body), "canary") {
		t.Errorf("%s", x.Reply.Body)
	}
}

func TestShare(t *testing.T) {
	x := run.Exchange{Target: "/a?key=k&n=1", Caller: "kept", Request: message("Authorization: Bearer canary1"), Reply: message("A: b")}
	x.Request.Body, x.Reply.Body = []byte(`{"password":"canary2","pin":123456}`), []byte(`{"error":"canary2 is weak, canary1"}`)
	about := ShareAbout(&x)
	Share(&x)
	if all := fmt.Sprintf("%s %s %s %s %s", x.Target, x.Request.Headers, x.Request.Body, x.Reply.Body, about("found canary2, 123456")); strings.Contains(all, "canary") || strings.Contains(all, "=k") || strings.Contains(all, "123456") {
		t.Error(all)
	}
	if x.Caller != "kept" || x.Request.BodyState != run.Lossy || x.Reply.BodyState != run.Whole {
		t.Errorf("%+v", x)
	}
}

func TestCommandLine(t *testing.T) {
	got := New(Options{Schemes: []Scheme{{In: "header", Key: "X-Door"}}}).Text(
		`st run http://u:p@h/doc -H Authorization: token abc -H 'X-Door: a b' -H Cookie: a=b; c=d --auth me:two words http://h/doc --api-key=k -a "x y" -u http://h -u me:pw --header X-Who:me -ame:pw -HX-Who:me --seed 1`)
	if want := numbered(`st run http://§@h/doc -H Authorization: token § -H 'X-Door: §' -H Cookie: § --auth § http://h/doc --api-key=§ -a "§" -u http://h -u § --header X-Who:§ -a§ -HX-Who:§ --seed 1`); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestOtherWaysToGiveAPassword(t *testing.T) {
	for _, options := range []string{"-ume:canary", "-su me:canary", "--oauth2-bearer canary", "--basicauth me:canary", "--basicAuth=me:canary", "-u\tme:canary", "--user  me:canary"} {
		if got := New(Options{}).Text("tool " + options + " --seed 1"); strings.Contains(got, "canary") || !strings.HasSuffix(got, " --seed 1") {
			t.Error(got)
		}
	}
}

func TestACompressedBodyIsSharedWithoutItsSecret(t *testing.T) {
	for text, want := range map[string]run.State{`{"password":"canary"}`: run.Decoded, `{"name":"plain"}`: run.Whole} {
		var packed bytes.Buffer
		w := gzip.NewWriter(&packed)
		_, _ = w.Write([]byte(text))
		_ = w.Close()
		x := run.Exchange{Request: message("Content-Encoding: gzip")}
		x.Request.Body, x.Request.BodyState = packed.Bytes(), run.Whole
		if Share(&x); x.Request.BodyState != want || bytes.Contains(x.Request.Body, []byte("canary")) || bytes.Equal(x.Request.Body, packed.Bytes()) != (want == run.Whole) {
			t.Errorf("%s became %q, %s", text, x.Request.Body, x.Request.BodyState)
		}
	}
}

func TestSecretParameterIsFoundAtAnyOffset(t *testing.T) {
	for _, form := range []string{"/%s?token=canary", "/?a=%s&token=canary", "/%s;jsessionid=canary", "/%s#token=canary", "/?to=%s%%3Ftoken%%3Dcanary",
		"/?to=%s%%3ftoken%%3dcanary", "/?to=%s%%26token%%3Dcanary", "/%shttp://me:canary@h"} {
		for _, filler := range []string{"x", "%E2", "'", "\xff"} {
			for n := range 20 {
				x := run.Exchange{Target: fmt.Sprintf(form, strings.Repeat(filler, n))}
				if New(Options{}).Exchange(&x); strings.Contains(x.Target, "canary") {
					t.Errorf("%q was left", x.Target)
				}
			}
		}
	}
}

func TestSharedJSONStaysJSON(t *testing.T) {
	for _, c := range sharedTexts {
		wrapped, _ := json.Marshal(map[string]string{"a": c[0], "b": "kept"})
		var got map[string]string
		if err := json.Unmarshal([]byte(ShareText(string(wrapped))), &got); err != nil || got["b"] != "kept" {
			t.Errorf("%s became %s", wrapped, ShareText(string(wrapped)))
		}
	}
}

func BenchmarkExchange(b *testing.B) {
	sent := run.Exchange{
		Origin: "http://127.0.0.1:3000", Target: "/api/v1/repos/alice/demo/labels?page=2&limit=10",
		Request: message("User-Agent: fuzzer/4.9.5", "Accept-Encoding: gzip, deflate, br", "Accept: */*", "Connection: keep-alive", "Authorization: token 6a3e9b221eb250de6e79101239eeac1619cce1ce", "Content-Type: application/json"),
		Reply:   message("Cache-Control: max-age=0, private", "Content-Type: application/json", "X-Frame-Options: SAMEORIGIN", "Date: Fri, 01 Jan 2027 11:27:23 GMT", "Content-Length: 1000"),
	}
	sent.Reply.Body = bytes.Repeat([]byte(`{"id":16},`), 100)
	m := New(Options{})
	for b.Loop() {
		x := sent
		m.Exchange(&x)
	}
}

func Example() {
	x := run.Exchange{Target: "/pets?api_key=hunter2", Request: run.Message{HeadersState: run.Whole}}
	New(Options{}).Exchange(&x)
	fmt.Println(x.Target, x.Caller)
	fmt.Println(ShareText(`{"user":"ada","password":"hunter2"}`))
	// Output:
	// /pets?api_key=REDACTED-AUTH.1 REDACTED-AUTH.1
	// {"user":"ada","password":"REDACTED-AUTH"}
}

func TestRoleOfName(t *testing.T) {
	for name, want := range map[string]role{
		"session_id": credential, "X-Auth": credential, "oauth": ordinary, "Content-Length": ordinary, "clientSecret": secret,
		"password2": secret, "monkey": ordinary, "KEY": credential, "next_page_token": ordinary, "X-Amz-Security-Token": credential,
	} {
		if got := meaningOf([]byte(name)).inHead; got != want {
			t.Errorf("%s has role %d, want %d", name, got, want)
		}
	}
}

func TestSecretsInOddPlaces(t *testing.T) {
	const boundary = "boundary=0123456789abcdef0123456789abcdef"
	x := run.Exchange{Request: message("Content-Type: multipart/mixed; token=canary; " + boundary), Reply: message("A: b")}
	x.Reply.Body = []byte(`{"pass\u0077ord": "canary", "n\u0061me": "kept"}`)
	Share(&x)
	if all := fmt.Sprintf("%s%s", x.Request.Headers, x.Reply.Body); strings.Contains(all, "canary") || !strings.Contains(all, boundary) || !strings.Contains(all, "kept") {
		t.Error(all)
	}
}

func TestAShortSecretIsMaskedWhereTheToolQuotesIt(t *testing.T) {
	x := run.Exchange{
		Target:   "/a?password=123456&token=a%22canary",
		Mutation: `{"step":123456,"description":"sent 123456 and a\"canary"}`, Series: `{"description": "not quoted", "id": "1234"}`,
	}
	series := x.Series
	New(Options{}).Exchange(&x)
	if want := numbered(`{"step":123456,"description":"sent §.1 and §.2"}`); x.Mutation != want || x.Series != series {
		t.Errorf("got %s and %s, want %s and %s", x.Mutation, x.Series, want, series)
	}
}

func TestAMaskEndsWithItsParameter(t *testing.T) {
	for target, want := range map[string]string{
		"/a?site=https://example.com&email=bob@example.org": "/a?site=https://example.com&email=bob@example.org",
		"/a?site=https://me:pw@example.com&email=b@c":       "/a?site=https://§@example.com&email=b@c",
		"/a?q=token:abc123&page=1":                          "/a?q=token:§&page=1",
	} {
		x := run.Exchange{Target: target}
		if Share(&x); x.Target != numbered(want) {
			t.Errorf("%s: got %s", target, x.Target)
		}
	}
}

func TestCredentialsUnderLongerNamesAreNotStored(t *testing.T) {
	x := run.Exchange{Target: "/a?skip_auth=true&db_pass=canary-canary-canary", Request: message("X-Registry-Auth: canary-canary-canary", "X-Auth-Pass: canary")}
	if New(Options{}).Exchange(&x); strings.Contains(string(x.Request.Headers), "canary") || !strings.HasPrefix(x.Target, "/a?skip_auth=true&db_pass="+run.Mask) || x.Caller != run.Anonymous {
		t.Errorf("%s\n%s", x.Target, x.Request.Headers)
	}
}
