package demo

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// Switch plants one fault.
type Switch struct {
	Name string
	// Operation is the operationId that the findings are charged to. It is empty when they belong
	// to requests that fit no operation, and EveryProtected when the fault is the document's.
	Operation string
	// Kinds are the codes of the findings under Faults 0.10.0: first the kind that the switch is
	// for, then those that the same replies cannot help giving too.
	Kinds []int
	// Summary says what goes wrong.
	Summary string
	// spoil changes a reply once it is made. Without it, the operation itself looks for the switch.
	spoil func(*call, *reply)
}

// EveryProtected stands for each operation that asks for a token.
const EveryProtected = "*"

// The switches that operations look for.
const (
	crash           = "crash"
	deleteIgnored   = "delete-ignored"
	halfApplied     = "half-applied"
	createdTwice    = "created-twice"
	createdAgain    = "created-again"
	putMerges       = "put-merges"
	putAppends      = "put-appends"
	patchDrops      = "patch-drops"
	lostCreation    = "lost-creation"
	brokenRead      = "broken-read"
	lostUpdate      = "lost-update"
	staleETag       = "stale-etag"
	daysAsText      = "days-as-text"
	noScheme        = "no-scheme"
	daysOptional    = "days-optional"
	strictLimit     = "strict-limit"
	unescapedLabel  = "unescaped-label"
	massAssignment  = "mass-assignment"
	existenceLeak   = "existence-leak"
	foreignDelete   = "foreign-delete"
	anonymousReport = "anonymous-report"
	anonymousDelete = "anonymous-delete"
	anonymousList   = "anonymous-list"
	doorCodeShown   = "door-code-shown"
)

// Everyday names the switches that were on when testdata/demo/traffic.har was recorded.
func Everyday() []string {
	return []string{crash, "unavailable", daysAsText, "gone", "plain-text", deleteIgnored}
}

// Switches returns every switch, in the order of its first kind.
func Switches() []Switch {
	return []Switch{
		{crash, "createTool", []int{100}, "a name outside ASCII is answered 500", nil},
		{"odd-status", "getOpeningHours", []int{101}, "answers 799", restatus(200, 799)},
		{"delete-201", "deleteShelf", []int{102, 920}, "answers 201", restatus(204, 201)},
		{"get-201", "getOpeningHours", []int{103, 920}, "answers 201", restatus(200, 201)},
		{"patch-201", "updateProfile", []int{104, 920}, "answers 201", restatus(200, 201)},
		{"body-in-204", "deleteShelf", []int{105}, "its 204 has a body", bodyIn204},
		{"empty-413", "createLoan", []int{106}, "a missing body is called too long", refuse(hasNoBody, 413)},
		{"empty-415", "createLoan", []int{107}, "a missing body is called the wrong type", refuse(hasNoBody, 415)},
		{"patch-304", "updateProfile", []int{108, 920}, "an empty patch is answered 304", refuse(isEmptyPatch, 304)},
		{"no-challenge", "listLoans", []int{109}, "its 401 has no WWW-Authenticate", dropHeader(401, "WWW-Authenticate")},
		{"no-allow", "", []int{110}, "a 405 has no Allow", dropHeader(405, "Allow")},
		{"body-in-205", "updateProfile", []int{111, 920}, "answers 205, with a body", restatus(200, 205)},
		{"no-upgrade", "getOpeningHours", []int{112, 920}, "answers 426 with no Upgrade", refuse(succeeded, 426)},
		{deleteIgnored, "deleteLoan", []int{113}, "answers 204 and keeps the loan", nil},
		{halfApplied, "updateTool", []int{114}, "a refused patch keeps the members before the bad one", nil},
		{createdTwice, "putShelf", []int{115}, "a shelf with a capital in its name is new every time", nil},
		{createdAgain, "putShelf", []int{116}, "a change of capacity is answered 201", nil},
		{putMerges, "replaceTool", []int{117}, "keeps the members that were left out", nil},
		{putAppends, "replaceTool", []int{118}, "adds the tags to those already there", nil},
		{patchDrops, "updateLoan", []int{119}, "drops the members that were left out", nil},
		{"wrong-location", "createLoan", []int{120}, "its Location leads nowhere", wrongLocation},
		{"unavailable", "getUsage", []int{121}, "the CSV report is answered 503", refuse(gaveCSV, 503)},
		{lostCreation, "createLoan", []int{122}, "answers 201 and stores nothing", nil},
		{brokenRead, "getTool", []int{123, 100}, "answers 500 once the deposit has been set to 0", nil},
		{lostUpdate, "updateLoan", []int{124}, "answers 200 and stores nothing", nil},
		{staleETag, "replaceTool", []int{125}, "ignores If-Match", nil},
		{daysAsText, "getLoan", []int{200}, "gives days as a string", nil},
		{"wrong-allow", "", []int{201}, "the reply to OPTIONS offers TRACE", offerTrace},
		{noScheme, EveryProtected, []int{202}, "the document leaves out its security; see Document", nil},
		{"public-403", "getOpeningHours", []int{203, 920}, "answers 403", refuse(succeeded, 403)},
		{"csv-406", "getUsage", []int{204}, "the CSV report is answered 406", refuse(gaveCSV, 406)},
		{"not-implemented", "getToolLabel", []int{205}, "answers 501", refuse(succeeded, 501)},
		{daysOptional, "createLoan", []int{206}, "takes a loan without the required days", nil},
		{strictLimit, "listTools", []int{207}, "refuses a limit over 20, though 50 is allowed", nil},
		{"sql-sleep", "listTools", []int{300}, "waits as if it ran the SLEEP(n) in q", imitateSleep},
		{unescapedLabel, "getToolLabel", []int{301}, "puts the tool's name into HTML as it is", nil},
		{massAssignment, "updateTool", []int{303}, "lets the owner set the read-only verified", nil},
		{existenceLeak, "getLoan", []int{304, 920}, "another member's loan is answered 403, not 404", nil},
		{"token-forgotten", "listLoans", []int{305}, "does not know the last member's token", forgetToken},
		{foreignDelete, "deleteTool", []int{306}, "lets any member withdraw a tool", nil},
		{anonymousReport, "getUsage", []int{307, 311}, "refuses plain members, but not those with no token", nil},
		{anonymousDelete, "deleteShelf", []int{308}, "needs no token", nil},
		{"stack-trace", "listTools", []int{309, 100}, "an unclosed [ in q is answered with a stack trace", leakTrace},
		{"hidden-method", "", []int{310}, "POST /opening-hours is served", serveHidden},
		{anonymousList, "listLoans", []int{311}, "needs no token", nil},
		{"hang", "getUsage", []int{312}, "the report for a year never comes", hang},
		{doorCodeShown, "getProfile", []int{315}, "shows the write-only doorCode", nil},
		{"no-hardening", "getOpeningHours", []int{316}, "sends no hardening headers", dropHardening},
		{"gone", "getTool", []int{920}, "a withdrawn tool is answered 410", gone},
		{"plain-text", "getOpeningHours", []int{921}, "calls its JSON text/plain", plainText},
	}
}

func find(name string) (Switch, error) {
	all := Switches()
	i := slices.IndexFunc(all, func(s Switch) bool { return s.Name == name })
	if i < 0 {
		return Switch{}, fmt.Errorf("there is no switch %q: \"demo-api switches\" lists them", name)
	}
	return all[i], nil
}

func restatus(from, to int) func(*call, *reply) {
	return func(_ *call, r *reply) {
		if r.status == from {
			r.status = to
		}
	}
}

func refuse(when func(*call, *reply) bool, status int) func(*call, *reply) {
	return func(c *call, r *reply) {
		if when(c, r) {
			*r = *problem(status, strings.ToLower(http.StatusText(status)))
		}
	}
}

func succeeded(_ *call, r *reply) bool    { return r.status == http.StatusOK }
func gaveCSV(_ *call, r *reply) bool      { return r.header.Get("Content-Type") == "text/csv" }
func hasNoBody(c *call, r *reply) bool    { return r.status == http.StatusBadRequest && len(c.body) == 0 }
func isEmptyPatch(c *call, r *reply) bool { return succeeded(c, r) && string(c.body) == "{}" }

func dropHeader(status int, name string) func(*call, *reply) {
	return func(_ *call, r *reply) {
		if r.status == status {
			r.header.Del(name)
		}
	}
}
