package replay

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/rejudge/rejudge/capture/run"
)

// grant is a label that a recorded reply gave out, with the text that it stood in.
type grant struct {
	label string
	carrier
	// at is where the label begins in the text.
	at int
}

// grantsOf lists the labels of a reply that are wanted and that its own request did not hold. A cookie
// counts even so, since the target may renew it.
func grantsOf(x *run.Exchange, wanted func(label string) bool) (grants []grant) {
	if !replyHoldsMask(x) {
		return nil
	}
	sent := labelsOfRequest(x)
	for _, c := range carriersIn("", &x.Reply) {
		for at, label := range labelsIn(c.text) {
			if wanted(label) && len(grants) < mostPerReply && (c.in == inCookies || !slices.Contains(sent, label)) {
				grants = append(grants, grant{label, c, at})
			}
		}
	}
	return grants
}

func labelsOfRequest(x *run.Exchange) (labels []string) {
	for _, text := range [...][]byte{[]byte(x.Target), x.Request.Headers, x.Request.Body} {
		for _, label := range labelsIn(text) {
			labels = append(labels, label)
		}
	}
	slices.Sort(labels)
	return slices.Compact(labels)
}

// obtainable reports whether a reply was the first to have the label, and some request then sent it.
func (s *survey) obtainable(label string) bool {
	l := s.labels[label]
	return l == nil || l.InReply && l.sent
}

// renewal is what a new reply has in the place of a label: a value, or else the reason why there is none.
type renewal struct {
	label, value, lack string
	// A link is followed whole, since a signature holds only beside its own path and expiry.
	oldLink, newLink string
}

// renewalsIn looks in the new reply for each label that the recorded one gave out.
func (j *job) renewalsIn(x *run.Exchange) (renewals []renewal) {
	if len(j.grants) == 0 {
		return nil
	}
	carriers := carriersIn("", &x.Reply)
	for _, g := range j.grants {
		r := renewal{label: g.label}
		at := slices.IndexFunc(carriers, func(c carrier) bool { return c.place == g.place })
		if at >= 0 && !j.fellShort(x) {
			text := carriers[at].text
			r.value = valueBetween(text, g.text[:g.at], g.text[g.at+len(g.label):])
			if g.at > 0 && isLink(g.text) && isLink(text) && r.value != "" {
				r.oldLink, r.newLink = TargetOf(g.text), TargetOf(text)
			}
		}
		renewals = append(renewals, r)
	}
	return renewals
}

// fellShort reports whether a request that succeeded in the recording now has another class of status. A
// login form answers 302 to the right password, and 200 to a wrong one.
func (j *job) fellShort(x *run.Exchange) bool {
	return wentThrough(j.result.Recorded) && x.Status/100 != j.result.Recorded.Status/100
}

// session holds what the target has given out in the course of one play.
type session struct {
	renewed recent[string, renewal]
	links   recent[string, string]
}

func (s *session) learn(j *job) {
	for _, g := range j.grants {
		r := renewal{label: g.label}
		for _, found := range j.renewals {
			if found.label == g.label && found.value != "" {
				r = found
				break
			}
		}
		earlier, _ := s.renewed.get(g.label)
		// A read may list several tokens in any order, so it only supplies what is not known yet.
		if earlier.value != "" && (r.value == "" || !writes(j.method) && g.in != inCookies) {
			continue
		}
		if r.value == "" {
			r.lack = j.whyNoGrant()
		}
		s.renewed.put(g.label, r)
	}
	for _, r := range j.renewals {
		if r.oldLink != "" {
			s.links.put(r.oldLink, r.newLink)
		}
	}
}

func (j *job) whyNoGrant() string {
	own := fmt.Sprintf("%s %s did not give out its credential again; give that with --auth", j.method, j.path)
	return cmp.Or(j.result.Unsent, j.result.Doubt, own)
}

// madeUp stands in for a password. It is the same in every replay, so that a user who was signed up by
// one replay can log in during the next. It has each kind of character that password rules ask for.
func madeUp(label string) string {
	number, _ := Number(label)
	return "Made-Up!Word." + number
}

func refusedWithMadeUp(label string) string {
	number, _ := Number(label)
	return fmt.Sprintf("a made-up password was refused in place of %s; give the real one with --auth %s=VALUE",
		label, number)
}

// supply finds a value for each label of the job's request, from the first of these that has one: the
// user's options, a reply of this play, or invention.
func (p *Player) supply(j *job) {
	if link, found := p.session.links.get(string(j.target)); found {
		j.target, j.linked = []byte(link), true
		j.mentions = slices.DeleteFunc(j.mentions, func(m mention) bool { return m.in == inTarget })
	}
	for _, label := range j.labels {
		known := p.survey.labels[label]
		r, _ := p.session.renewed.get(label)
		value := cmp.Or(p.credentials.values[label], r.value)
		if value == "" && known != nil && known.isPassword() {
			value = madeUp(label)
			j.result.MadeUp = cmp.Or(j.result.MadeUp, label)
		}
		if value != "" {
			j.values[label] = value
			continue
		}
		j.lack = cmp.Or(j.lack, r.lack)
		if known != nil && known.user != nil && (known.identifies || known.InReply) {
			j.account = cmp.Or(j.account, known.user.account)
		}
	}
	j.account = cmp.Or(j.account, p.accountOfUnlabelled(j))
	if j.account != nil && j.account.failure != "" {
		j.lack, j.account = j.account.failure, nil
	}
}
