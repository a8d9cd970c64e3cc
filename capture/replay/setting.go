package replay

import (
	"bytes"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/rejudge/rejudge/capture/httptext"
	"github.com/rejudge/rejudge/capture/mask"
	"github.com/rejudge/rejudge/capture/run"
)

// mostSettings is how many of the settings before a request it is taken to depend on.
const mostSettings = 20

// Setting is a write that gives a value to something that the run did not make, as PUT /config does. Any later
// request may depend on it without naming it. A write that may be one counts as one: to send it needlessly costs
// a request, but to overlook it makes a bug look fixed.
type Setting struct {
	Seq int64
	// MayChangePassword marks one that should not be sent on a guess, since it could lock a user out.
	MayChangePassword bool

	path string
}

// Settings returns, for each wanted Seq, the last settings before it.
func (s *Sequence) Settings(wanted []int64) (map[int64][]Setting, error) {
	addressed, err := s.postsOfAddressedItems()
	if err != nil {
		return nil, err
	}
	all := map[int64][]Setting{}
	for _, seq := range wanted {
		all[seq] = nil
	}
	var made recent[key, bool]
	var last []Setting
	for x, err := range s.All() {
		if err != nil {
			return nil, err
		}
		if _, isWanted := all[x.Seq]; isWanted {
			all[x.Seq] = slices.Clone(last)
		}
		switch {
		case saysCreated(x) || addressed[x.Seq]:
			for _, h := range madeBy(x) {
				made.put(h.key, true)
			}
		case givesValue(x) && !signsInOrOut(x) && !addressesAny(x, &made):
			setting := Setting{Seq: x.Seq, MayChangePassword: sendsUsersPassword(x), path: pathOf(x.Target)}
			last = withinLimit(append(last, setting))
		}
	}
	return all, nil
}

// withinLimit drops, if there is one too many, the oldest setting of the path that has the most. A flood of
// writes to /notes then does not push out the one to /config.
func withinLimit(settings []Setting) []Setting {
	if len(settings) <= mostSettings {
		return settings
	}
	counts := map[string]int{}
	var most int
	for _, s := range settings {
		counts[s.path]++
		most = max(most, counts[s.path])
	}
	oldest := slices.IndexFunc(settings, func(s Setting) bool { return counts[s.path] == most })
	return slices.Delete(settings, oldest, oldest+1)
}

// Wrote reports whether an exchange is a write that succeeded.
func Wrote(x *run.Exchange) bool { return writes(x.Method) && wentThrough(x) }

// givesValue leaves out deletions and bare commands such as POST /reset, which could destroy what the run did not make.
func givesValue(x *run.Exchange) bool {
	if !Wrote(x) || x.Method == http.MethodDelete {
		return false
	}
	// As in PUT /features/dark-mode, the path itself may be the value.
	if x.Method == http.MethodPut {
		return true
	}
	_, query, _ := strings.Cut(x.Target, "?")
	for field := range httptext.Fields(query) {
		if !mask.Holds(field.Value) {
			return true
		}
	}
	if x.Request.BodyState == run.NotRecorded {
		return hadBody(&x.Request)
	}
	body := string(bytes.TrimSpace(x.Request.Body))
	return body != "" && body != "{}"
}

// saysCreated reports whether a reply says that a new item was made: by its status, or by a Location directly
// below the path. A Location elsewhere may be that of a job, and a redirect may lead to any page.
func saysCreated(x *run.Exchange) bool {
	if x.Status == http.StatusCreated {
		return true
	}
	location := pathOf(TargetOf(string(x.Reply.Headers.Get("Location"))))
	name, isBelow := strings.CutPrefix(location, pathOf(x.Target)+"/")
	return x.Method == http.MethodPost && x.Status/100 == 2 && isBelow && !strings.Contains(name, "/")
}

// item is one member of a collection, as in /pets/7.
type item struct {
	of noun
	id string
}

// postsOfAddressedItems finds each POST whose reply has an identifier that a later request finds in the same
// collection. An identifier alone shows no new item, since {"code":"OK"} and a request's id look the same.
func (s *Sequence) postsOfAddressedItems() (map[int64]bool, error) {
	addressed := map[int64]bool{}
	var posts recent[item, int64]
	for x, err := range s.All() {
		if err != nil {
			return nil, err
		}
		for _, it := range itemsAddressedBy(x) {
			if seq, known := posts.get(it); known {
				addressed[seq] = true
			}
		}
		for _, h := range madeBy(x) {
			// A form may redirect to a page such as /settings/saved.
			isPage := x.Status/100 == 3 && !bytes.ContainsAny(h.value, "0123456789")
			if x.Method == http.MethodPost && !isPage {
				posts.put(item{subjectOf(x.Target), string(h.value)}, x.Seq)
			}
		}
	}
	return addressed, nil
}

// itemsAddressedBy gives none for a refused request, since a fuzzer tries any value of a reply as an identifier.
func itemsAddressedBy(x *run.Exchange) (items []item) {
	if x.Status/100 == 4 {
		return nil
	}
	segments := strings.Split(pathOf(x.Target), "/")
	for i := 1; i < len(segments); i++ {
		of := nounOf([]byte(segments[i-1]))
		id := httptext.Decoded(segments[i])
		items = append(items, item{of, id})
		// As in /pets/7.json and /pets/7:adopt.
		if cut := strings.IndexAny(id, ".:;"); cut > 0 {
			items = append(items, item{of, id[:cut]})
		}
	}
	return items
}

// addressesAny looks at the path alone. An identifier in the query may be the value that is set.
func addressesAny(x *run.Exchange, things *recent[key, bool]) bool {
	return slices.ContainsFunc(mentions(nil, []byte(pathOf(x.Target)), nil, nil), func(m mention) bool {
		_, known := things.get(m.key)
		return known
	})
}

var (
	logoutPath = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)^(log|sign)[_-]?(out|off)$`) })
	// signUpOrRenewalPath, like loginPath, says something only of a request that sends a secret.
	signUpOrRenewalPath = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)^(sign[_-]?up|register|registrations?|users|accounts|refresh|revoke)$`)
	})
	passwordPath = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)(password|passwd|pwd)$`) })
	// usersPassword matches password, new_password and user[password], but not smtpPassword or smtp.password.
	usersPassword = sync.OnceValue(func() *regexp.Regexp {
		const before = `(old|new|current|plain|confirm|user|admin|root|account|login|profile|credentials|data|attributes)`
		return regexp.MustCompile(`(?i)^(` + before + `[\W_]*)*(pass|pwd)`)
	})
)

// signsInOrOut is true of a sign-up, a login or a logout. What one does matters only to the requests that go with
// its credential, and Needs finds the sign-ups and logins of those.
func signsInOrOut(x *run.Exchange) bool {
	if x.Method != http.MethodPost {
		return false
	}
	action := lastSegment(x.Target)
	if logoutPath().MatchString(action) {
		return true
	}
	if loginPath().MatchString(action) || signUpOrRenewalPath().MatchString(action) {
		return len(secretFields(x)) > 0
	}
	// Under any other name, a login is a stranger who trades a user's name and password for a credential.
	if mask.Holds(x.Caller) || !sendsUsersPassword(x) {
		return false
	}
	namesUser := len(userNames(carriersIn(x.Target, &x.Request))) > 0
	grants := grantsOf(x, func(string) bool { return true })
	return namesUser && len(grants) > 0
}

// sendsUsersPassword tells the password of a user of the API from one that the API keeps for another service.
func sendsUsersPassword(x *run.Exchange) bool {
	if passwordPath().MatchString(lastSegment(x.Target)) {
		return true
	}
	return slices.ContainsFunc(secretFields(x), usersPassword().MatchString)
}

// secretFields names the masked members and fields of a request's body, and the passwords in its query.
func secretFields(x *run.Exchange) (names []string) {
	for _, c := range carriersIn(x.Target, &x.Request) {
		isField := c.in == inBody || c.in == inTarget && passwordName().MatchString(c.name)
		if isField && mask.Holds(c.text) {
			names = append(names, c.name)
		}
	}
	return names
}
