package replay

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/rejudge/rejudge/capture/httptext"
)

// Account is one user of a Web Fuzzing Commons auth file. The fields are those of upstream's schema.
type Account struct {
	Name         string       `yaml:"name"`
	FixedHeaders []fileHeader `yaml:"fixedHeaders"`
	Login        *endpoint    `yaml:"loginEndpointAuth"`
	Create       *endpoint    `yaml:"createUsers"`

	// The rest is set by logging in. failure says why that gave no credential.
	tried   bool
	failure string
	headers []header
	query   httptext.Field
}

type fileHeader struct {
	Name  string `yaml:"name"`
	Value string `yaml:"value"`
}

// endpoint is a request that logs a user in, or that makes one.
type endpoint struct {
	Path          string       `yaml:"endpoint"`
	URL           string       `yaml:"externalEndpointURL"`
	Verb          string       `yaml:"verb"`
	Headers       []fileHeader `yaml:"headers"`
	ContentType   string       `yaml:"contentType"`
	PayloadRaw    string       `yaml:"payloadRaw"`
	Payload       *userPayload `yaml:"payloadUserPwd"`
	Token         *tokenUse    `yaml:"token"`
	ExpectCookies bool         `yaml:"expectCookies"`
	Generators    []generator  `yaml:"generators"`
}

type userPayload struct {
	Username      string `yaml:"username"`
	Password      string `yaml:"password"`
	UsernameField string `yaml:"usernameField"`
	PasswordField string `yaml:"passwordField"`
}

type tokenUse struct {
	ExtractFrom     string `yaml:"extractFrom"`
	ExtractSelector string `yaml:"extractSelector"`
	SendIn          string `yaml:"sendIn"`
	SendName        string `yaml:"sendName"`
	SendTemplate    string `yaml:"sendTemplate"`
}

type generator struct {
	PlaceHolder string `yaml:"placeHolder"`
	MinLength   int    `yaml:"minLength"`
	MaxLength   int    `yaml:"maxLength"`
	Prefix      string `yaml:"prefix"`
	Postfix     string `yaml:"postfix"`
}

// ReadAuthFile reads a Web Fuzzing Commons auth file, in YAML or JSON. Its errors quote no value.
func ReadAuthFile(path string) ([]*Account, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	accounts, err := parseAuthFile(text)
	if err != nil {
		quotedValue := regexp.MustCompile("(?s) `.*?`")
		return nil, fmt.Errorf("%s: %s", path, quotedValue.ReplaceAllString(err.Error(), ""))
	}
	return accounts, nil
}

func parseAuthFile(text []byte) (accounts []*Account, err error) {
	var file struct {
		Auth     []yaml.Node `yaml:"auth"`
		Template yaml.Node   `yaml:"authTemplate"`
	}
	if err := yaml.Unmarshal(text, &file); err != nil {
		return nil, fmt.Errorf("it is not an auth file in YAML or JSON: %w", err)
	}
	if len(file.Auth) == 0 {
		return nil, errors.New(`it lists no users under "auth"`)
	}
	for _, entry := range file.Auth {
		// An entry is read over the template, and so keeps what it does not set, at any depth.
		a := &Account{}
		if err := cmp.Or(file.Template.Decode(a), entry.Decode(a)); err != nil {
			return nil, err
		}
		if err := a.check(); err != nil {
			return nil, fmt.Errorf("line %d: %w", entry.Line, err)
		}
		if slices.ContainsFunc(accounts, func(other *Account) bool { return other.Name == a.Name }) {
			return nil, fmt.Errorf("line %d: there are two users named %q", entry.Line, a.Name)
		}
		accounts = append(accounts, a)
	}
	return accounts, nil
}

func (a *Account) check() error {
	switch {
	case a.Name == "":
		return errors.New("a user has no name")
	case a.Login == nil && len(a.FixedHeaders) == 0:
		return fmt.Errorf("%s has neither fixedHeaders nor loginEndpointAuth", a.Name)
	case a.Login != nil && a.Login.Token == nil && !a.Login.ExpectCookies:
		return fmt.Errorf("the login of %s has neither token nor expectCookies", a.Name)
	}
	return cmp.Or(checkHeaders(a.FixedHeaders), a.Login.check(), a.Create.check())
}

func checkHeaders(headers []fileHeader) error {
	for _, h := range headers {
		if !isHeaderName(h.Name) || !sendable(h.Value) {
			return errors.New("a header needs a name with no space or colon, and a value on one line")
		}
	}
	return nil
}

func (e *endpoint) check() error {
	switch {
	case e == nil:
		return nil
	case !slices.Contains([]string{"GET", "POST", "PUT", "PATCH", "DELETE"}, strings.ToUpper(e.Verb)):
		return errors.New("verb must be GET, POST, PUT, PATCH or DELETE")
	case (e.Path == "") == (e.URL == ""):
		return errors.New("give one of endpoint and externalEndpointURL")
	case e.Path != "" && !strings.HasPrefix(e.Path, "/"), strings.ContainsAny(e.Path+e.URL, " \r\n"):
		return errors.New("endpoint must be a path, such as /login")
	case !sendable(e.ContentType):
		return errors.New("contentType must be on one line")
	case e.Payload != nil && (e.Payload.UsernameField == "" || e.Payload.PasswordField == ""):
		return errors.New("payloadUserPwd needs usernameField and passwordField")
	}
	return cmp.Or(checkHeaders(e.Headers), e.Token.check())
}

func (t *tokenUse) check() error {
	switch {
	case t == nil:
		return nil
	case t.ExtractFrom != "body" && t.ExtractFrom != "header":
		return errors.New("the token's extractFrom must be body or header")
	case t.SendIn != "header" && t.SendIn != "query":
		return errors.New("the token's sendIn must be header or query")
	case !isHeaderName(t.SendName) || !sendable(t.SendTemplate):
		return errors.New("the token needs a sendName with no space or colon, and a sendTemplate on one line")
	}
	return nil
}

// body is what the request sends.
func (e *endpoint) body() string {
	p := e.Payload
	switch {
	case e.PayloadRaw != "" || p == nil:
		return e.PayloadRaw
	case httptext.Essence(e.ContentType) == httptext.FormType:
		return url.Values{p.UsernameField: {p.Username}, p.PasswordField: {p.Password}}.Encode()
	}
	text, _ := json.Marshal(map[string]string{p.UsernameField: p.Username, p.PasswordField: p.Password})
	return string(text)
}
