package replay

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/rejudge/rejudge/capture/httptext"
	"github.com/rejudge/rejudge/capture/mask"
	"github.com/rejudge/rejudge/capture/run"
)

// castAccounts decides which user of the auth file stands in for each user of the run: the one that
// --auth names, or the one who logs in under the same name. Callers whom the run never names take the
// remaining ones, in order of first sight.
func (p *Player) castAccounts() error {
	if len(p.options.Accounts) == 0 {
		return nil
	}
	for label, value := range p.credentials.values {
		at := slices.IndexFunc(p.options.Accounts, func(a *Account) bool { return value == "@"+a.Name })
		if l := p.survey.labels[label]; at >= 0 && l != nil && l.user != nil {
			l.user.account = p.options.Accounts[at]
			delete(p.credentials.values, label)
		}
	}
	spare := slices.Clone(p.options.Accounts)
	for _, u := range p.survey.users {
		if at := slices.IndexFunc(p.options.Accounts, u.logsInAs); at >= 0 {
			u.account = cmp.Or(u.account, p.options.Accounts[at])
		}
		spare = slices.DeleteFunc(spare, func(a *Account) bool { return a == u.account })
	}
	for _, u := range p.survey.users {
		needsOne := slices.ContainsFunc(u.Labels, func(l *Label) bool {
			return l.accepted && p.credentials.values[l.Label] == "" && !l.InReply
		})
		if u.account == nil && needsOne && len(spare) > 0 {
			u.account, spare = spare[0], spare[1:]
		}
		p.takePasswords(u)
	}
	for _, a := range p.cast() {
		if err := cmp.Or(p.checkHost(a, a.Login), p.checkHost(a, a.Create)); err != nil {
			return err
		}
		if a.Create != nil && p.readOnly {
			return fmt.Errorf("--auth-file makes the user %s, and %s is not on loopback; pass --allow-writes",
				a.Name, p.target.Host)
		}
	}
	return nil
}

// cast lists the accounts that are in use. In a run that shows no caller, the first sends every request.
func (p *Player) cast() (accounts []*Account) {
	for _, u := range p.survey.users {
		if u.account != nil && !slices.Contains(accounts, u.account) {
			accounts = append(accounts, u.account)
		}
	}
	if p.showsNoCaller() {
		return p.options.Accounts[:min(1, len(p.options.Accounts))]
	}
	return accounts
}

func (p *Player) showsNoCaller() bool {
	return !p.options.HadCallers && !slices.ContainsFunc(p.survey.users, func(u *User) bool { return u.account != nil })
}

// accountOfUnlabelled finds the account of a request whose caller no label stands for.
func (p *Player) accountOfUnlabelled(j *job) *Account {
	switch l := p.survey.labels[j.caller]; {
	case len(p.options.Accounts) == 0:
	case len(j.labels) == 0 && p.showsNoCaller():
		return p.cast()[0]
	case j.caller == mask.Somebody && l != nil && l.user != nil && j.result.Recorded.Status != 401:
		return l.user.account
	}
	return nil
}

// loginFields are the members or fields of the account's login.
func (a *Account) loginFields() []carrier {
	if a.Login == nil {
		return nil
	}
	contentType := run.AppendHeader(nil, "Content-Type", a.Login.ContentType)
	return carriersIn(a.Login.Path, &run.Message{Headers: contentType, Body: []byte(a.Login.body())})
}

func (u *User) logsInAs(a *Account) bool {
	return slices.ContainsFunc(append(userNames(a.loginFields()), a.Name), func(name string) bool {
		return slices.Contains(u.names, name)
	})
}

// takePasswords lets the run's own logins succeed, with the passwords that the file has for that user.
func (p *Player) takePasswords(u *User) {
	if u.account == nil || u.account.Create != nil || !u.logsInAs(u.account) {
		return
	}
	for _, field := range u.account.loginFields() {
		// A later password in the same field is one that the user changed to.
		at := slices.IndexFunc(u.Labels, func(l *Label) bool { return l.isPassword() && l.field == field.name })
		if at >= 0 && field.name != "" {
			label := u.Labels[at].Label
			p.credentials.values[label] = cmp.Or(p.credentials.values[label], field.text)
		}
	}
}

func (p *Player) checkHost(a *Account, e *endpoint) error {
	if e == nil || e.URL == "" {
		return nil
	}
	address, err := url.Parse(e.URL)
	if err != nil || !strings.EqualFold(address.Scheme+"://"+address.Host, p.target.Origin) {
		return fmt.Errorf("--auth-file: the externalEndpointURL of %s is not on %s, and nothing is sent "+
			"anywhere else; get the token yourself, and give it with --auth", a.Name, p.target.Origin)
	}
	return nil
}

// Schemes lists the places where credentials go, so that the new run masks those of the auth file too.
func (p *Player) Schemes() []mask.Scheme {
	schemes := slices.Clone(p.options.Schemes)
	for _, a := range p.cast() {
		for _, h := range a.FixedHeaders {
			schemes = append(schemes, mask.Scheme{Name: h.Name, In: "header", Key: h.Name})
		}
		if a.Login != nil && a.Login.Token != nil {
			t := a.Login.Token
			schemes = append(schemes, mask.Scheme{Name: t.SendName, In: t.SendIn, Key: t.SendName})
		}
	}
	return schemes
}

// logIn gets the account's credentials, once. Its requests are not recorded.
func (p *Player) logIn(ctx context.Context, a *Account) {
	if a.tried {
		return
	}
	a.tried = true
	for _, h := range a.FixedHeaders {
		a.headers = append(a.headers, header{name: h.Name, value: strings.TrimSpace(h.Value)})
	}
	if a.Login == nil {
		return
	}
	generated := strings.NewReplacer()
	if a.Create != nil {
		generated = generate(a.Create.Generators)
		p.ask(ctx, a.Create, generated)
	}
	x := p.ask(ctx, a.Login, generated)
	switch {
	case x.Status == 0:
		a.failure = fmt.Sprintf("the login of %s from --auth-file got no reply", a.Name)
	case !wentThrough(x):
		a.failure = fmt.Sprintf("the login of %s from --auth-file was answered %d", a.Name, x.Status)
	case !a.takeCredential(&x.Reply):
		a.failure = fmt.Sprintf("the login of %s from --auth-file gave no credential where the file says", a.Name)
	}
}

// generate gives each placeholder a random value.
func generate(generators []generator) *strings.Replacer {
	var pairs []string
	for _, g := range generators {
		letters := strings.ToLower(rand.Text() + rand.Text())
		fixed := len(g.Prefix) + len(g.Postfix)
		length := min(max(g.MinLength, fixed+8), cmp.Or(g.MaxLength, fixed+len(letters))) - fixed
		pairs = append(pairs, g.PlaceHolder, g.Prefix+letters[:min(max(length, 0), len(letters))]+g.Postfix)
	}
	return strings.NewReplacer(pairs...)
}

// ask sends one request of the auth file to the target, at the replay's pace.
func (p *Player) ask(ctx context.Context, e *endpoint, generated *strings.Replacer) *run.Exchange {
	x := &run.Exchange{Method: strings.ToUpper(e.Verb), Target: e.Path}
	if e.URL != "" {
		x.Target = TargetOf(e.URL)
	} else if !under(e.Path, p.target.Path) {
		x.Target = p.moved(e.Path)
	}
	body := generated.Replace(e.body())
	headers := run.AppendHeader(slices.Clone(p.hostLine), "Content-Length", strconv.Itoa(len(body)))
	if e.ContentType != "" {
		headers = run.AppendHeader(headers, "Content-Type", e.ContentType)
	}
	for _, h := range e.Headers {
		headers = run.AppendHeader(headers, h.Name, strings.TrimSpace(h.Value))
	}
	p.mu.Lock()
	p.sleepUntil(ctx, p.due(x))
	p.mu.Unlock()
	c := connection{quiet: map[int]int{}}
	defer c.close()
	c.roundTrip(ctx, p, fmt.Appendf(nil, "%s %s HTTP/1.1\r\n%s\r\n%s", x.Method, x.Target, headers, body), x)
	run.DecodeReply(x)
	return x
}

func (a *Account) takeCredential(reply *run.Message) (found bool) {
	if a.Login.ExpectCookies {
		var cookies []string
		for _, c := range carriersIn("", reply) {
			if c.in == inCookies && c.text != "" {
				cookies = append(cookies, c.name+"="+c.text)
			}
		}
		found = len(cookies) > 0
		if found {
			a.headers = append(a.headers, header{name: "Cookie", value: strings.Join(cookies, "; ")})
		}
	}
	t := a.Login.Token
	if t == nil {
		return found
	}
	token := string(reply.Headers.Get(t.ExtractSelector))
	if t.ExtractFrom == "body" {
		token = textAt(reply.Body, t.ExtractSelector)
	}
	value := strings.ReplaceAll(cmp.Or(t.SendTemplate, "{token}"), "{token}", token)
	if t.SendIn == "query" {
		a.query = httptext.Field{Name: httptext.Encoded(t.SendName), Value: httptext.Encoded(value)}
	} else {
		a.headers = append(a.headers, header{name: t.SendName, value: value})
	}
	return token != "" && sendable(token)
}

// textAt follows a JSON pointer. The empty one also takes a body that is no JSON.
func textAt(body []byte, pointer string) string {
	unescape := strings.NewReplacer("~1", "/", "~0", "~")
	for step := range strings.FieldsFuncSeq(pointer, func(r rune) bool { return r == '/' }) {
		var child []byte
		var index int
		httptext.JSONChildren(body, func(name, value []byte) {
			if string(name) == unescape.Replace(step) || name == nil && step == strconv.Itoa(index) {
				child = value
			}
			index++
		})
		body = child
	}
	text := strings.TrimSpace(string(body))
	if strings.HasPrefix(text, `"`) {
		return string(httptext.JSONString([]byte(text)))
	}
	if text == "null" || httptext.MayBeJSON(body) {
		return ""
	}
	return text
}
