package replay

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/rejudge/rejudge/capture/mask"
	"github.com/rejudge/rejudge/capture/run"
)

// User is one user of the recorded API, as far as the run shows which labels belong together.
type User struct {
	// Name is the one that the user signed up or logged in with, if there is one.
	Name string `json:"name,omitempty"`
	// Account names the entry of the auth file that stands in for the user.
	Account string   `json:"account,omitempty"`
	Labels  []*Label `json:"labels"`

	account *Account
	// names are all that the user went by, such as a user name and an email address.
	names []string
}

// Label is one masked value, and where the run first has it.
type Label struct {
	Label string `json:"label"`
	// Value says where a replay gets the value from.
	Value Supply `json:"value"`
	// Seq and Request are of the exchange, and Place is within its reply if InReply, and else within its request.
	Seq     int64  `json:"seq"`
	Request string `json:"request"`
	Place   string `json:"place"`
	InReply bool   `json:"inReply"`

	user *User
	// field is the name of the first member or parameter that was sent with it, if inField.
	field   string
	inField bool
	// sent means that some request holds it, identifies that it says who the caller is, and accepted that
	// such a caller was not always answered 401.
	sent, identifies, accepted bool
}

// Supply is a way to get the value behind a label.
type Supply string

// The supplies.
const (
	Given    Supply = "given"
	Obtained Supply = "obtained"
	MadeUp   Supply = "madeUp"
	Missing  Supply = "missing"
)

// isPassword is true of a secret that the client chose or knew, and sent in a member or parameter.
func (l *Label) isPassword() bool {
	_, numbered := Number(l.Label)
	return numbered && !l.InReply && l.inField && !l.identifies
}

// Number returns the short name of a label, as --auth takes it, and whether that is a number.
func Number(label string) (short string, numbered bool) {
	if digits := strings.TrimPrefix(label, run.Mask+"."); isNumber([]byte(digits)) {
		return digits, true
	}
	return label, false
}

// survey is what a whole run shows of its labels.
type survey struct {
	labels map[string]*Label
	users  []*User
	byName map[string]*User
}

// surveyRun keeps at most mostRemembered labels, and beyond those only the wanted ones.
func surveyRun(r *run.Run, wanted map[string]string) (*survey, error) {
	s := &survey{labels: map[string]*Label{}, byName: map[string]*User{}}
	for x, err := range r.All() {
		if err != nil {
			return nil, err
		}
		if x.Caller == mask.Somebody || requestHoldsMask(x) || replyHoldsMask(x) {
			s.see(x, wanted)
		}
	}
	return s, nil
}

func requestHoldsMask(x *run.Exchange) bool {
	return mask.Holds(x.Target) || mask.Holds(x.Request.Headers) || mask.Holds(x.Request.Body)
}

func replyHoldsMask(x *run.Exchange) bool {
	return mask.Holds(x.Reply.Headers) || mask.Holds(x.Reply.Body)
}

func (s *survey) see(x *run.Exchange, wanted map[string]string) {
	var seen []*Label
	note := func(name string, at place, inReply bool) *Label {
		if l := s.labels[name]; l != nil {
			return l
		}
		l := &Label{Label: name, Seq: x.Seq, Place: at.String(), InReply: inReply}
		l.Request = x.Method + " " + pathOf(x.Target)
		if len(s.labels) < mostRemembered || wanted[name] != "" {
			s.labels[name] = l
		}
		return l
	}
	sent := carriersIn(x.Target, &x.Request)
	for _, c := range sent {
		for _, name := range labelsIn(c.text) {
			l := note(name, c.place, false)
			if !l.inField && (c.in == inBody || c.in == inTarget && passwordName().MatchString(c.name)) {
				l.field, l.inField = c.name, true
			}
			l.sent = true
			seen = append(seen, l)
		}
	}
	for name := range strings.SplitSeq(cmp.Or(s.sessionOf(x, sent), x.Caller), "+") {
		if strings.HasPrefix(name, run.Mask) {
			l := note(name, place{in: inHeaders, name: "or cookie"}, false)
			l.sent, l.identifies = true, true
			l.accepted = l.accepted || x.Status != 401
			seen = append(seen, l)
		}
	}
	if replyHoldsMask(x) {
		for _, c := range carriersIn("", &x.Reply) {
			for _, name := range labelsIn(c.text) {
				if s.labels[name] == nil {
					seen = append(seen, note(name, c.place, true))
				}
			}
		}
	}
	s.group(seen, sent, wentThrough(x))
}

// sessionOf finds the caller of a request that only a cookie from before the recording signs in. A run names a
// cookie as the caller only if its document declares that one.
func (s *survey) sessionOf(x *run.Exchange, sent []carrier) (label string) {
	if mask.Holds(x.Caller) {
		return ""
	}
	for _, c := range sent {
		// A token against CSRF goes with a session, and is none itself.
		isSession := c.in == inCookies && sessionCookie().MatchString(c.name) &&
			!strings.Contains(strings.ToLower(c.name), "srf")
		if l := s.labels[c.text]; isSession && l != nil && !l.InReply {
			return l.Label
		}
	}
	return ""
}

// group gives the labels of one exchange to its user: the one whose name stands beside a password, or
// else the one whose credential was sent.
func (s *survey) group(labels []*Label, sent []carrier, succeeded bool) {
	if len(s.labels) >= mostRemembered {
		return
	}
	var caller, named *User
	for _, l := range labels {
		if !l.isPassword() {
			caller = cmp.Or(caller, l.user)
		}
	}
	if succeeded && slices.ContainsFunc(labels, (*Label).isPassword) {
		named = s.userNamed(userNames(sent))
	}
	for _, l := range labels {
		switch {
		case l.isPassword() && named != nil:
			named.add(l) // Several users may have one password.
		case l.user != nil, l.isPassword() && !succeeded:
		case l.InReply && named != nil:
			named.add(l)
		default:
			// Two credentials that were known beforehand, such as an application's key and a token, are not one user's.
			if caller == nil || l.identifies && !l.InReply {
				caller = &User{}
				s.users = append(s.users, caller)
			}
			caller.add(l)
		}
	}
}

func (u *User) add(l *Label) {
	if l.user == nil || !slices.Contains(u.Labels, l) {
		u.Labels = append(u.Labels, l)
	}
	l.user = cmp.Or(l.user, u)
}

// userNamed is nil if there are no names.
func (s *survey) userNamed(names []string) *User {
	if len(names) == 0 {
		return nil
	}
	var u *User
	for _, name := range names {
		u = cmp.Or(u, s.byName[name])
	}
	if u == nil {
		u = &User{Name: names[0]}
		s.users = append(s.users, u)
	}
	for _, name := range names {
		if s.byName[name] == nil {
			s.byName[name] = u
			u.names = append(u.names, name)
		}
	}
	return u
}

var (
	passwordName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)pass|pwd`) })
	userField    = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)(user|login|account|mail|phone|handle|identifier|identity)[_-]?(name|id)?]?$`)
	})
	clientField = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)(^|\.)(client_?id|name)$`) })
)

// userNames lists what a sign-up or a login calls its user. An OAuth client's id serves only where no user is named.
func userNames(sent []carrier) (names []string) {
	for _, field := range []*regexp.Regexp{userField(), clientField()} {
		for _, c := range sent {
			isField := c.in == inBody || c.in == inTarget
			if isField && c.text != "" && !mask.Holds(c.text) && field.MatchString(c.name) {
				names = append(names, c.text)
			}
		}
		if len(names) > 0 {
			break
		}
	}
	return names
}

// Users lists the users of the run, each with the labels that its requests need.
func (p *Player) Users() []User {
	users := []User{}
	for _, u := range p.survey.users {
		listed := User{Name: u.Name}
		if u.account != nil {
			listed.Account = u.account.Name
		}
		for _, l := range u.Labels {
			if l.identifies || l.isPassword() || l.sent && l.InReply {
				l.Value = p.supplyOf(l, u)
				listed.Labels = append(listed.Labels, l)
			}
		}
		if len(listed.Labels) > 0 {
			users = append(users, listed)
		}
	}
	return users
}

func (p *Player) supplyOf(l *Label, u *User) Supply {
	switch {
	case p.credentials.values[l.Label] != "":
		return Given
	case l.InReply:
		return Obtained
	case l.isPassword():
		return MadeUp
	case u.account != nil, p.credentials.anyInHeaders():
		return Given
	}
	return Missing
}

// HighestLabel is the highest number among the run's labels.
func (p *Player) HighestLabel() (highest int) {
	for label := range p.survey.labels {
		digits, _ := Number(label)
		number, _ := strconv.Atoi(digits)
		highest = max(highest, number)
	}
	return highest
}
