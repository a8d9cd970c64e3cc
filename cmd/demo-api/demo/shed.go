package demo

import (
	"fmt"
	"html"
	"math/rand/v2"
	"net/http"
	"strconv"
	"strings"
	"unicode/utf8"
)

// shed is the API's data, and the operations that are particular to one sort of resource.
type shed struct {
	tools, loans, shelves, profiles *collection
	lastLoan                        int
}

func newShed() *shed {
	s := &shed{
		tools: &collection{owner: "owner", records: map[string]object{}, fields: []field{
			{"name", true, text(60)},
			{"category", true, oneOf("garden", "woodwork", "cleaning")},
			{"deposit", false, integer(0, 500)},
			{"notes", false, text(200)},
			{"tags", false, texts},
		}},
		loans: &collection{owner: "borrower", private: true, records: map[string]object{}, fields: []field{
			{"days", true, integer(1, 28)},
			{"note", false, text(200)},
		}},
		shelves: &collection{records: map[string]object{}, fields: []field{
			{"label", true, text(60)},
			{"capacity", true, integer(1, 100)},
			{"note", false, text(200)},
		}},
		profiles: &collection{records: map[string]object{}, fields: []field{
			{"street", false, text(60)},
			{"doorCode", false, integer(1000, 9999)},
		}},
		// Ids differ from one start to the next, as a real API's do.
		lastLoan: 100_000 + rand.IntN(800_000),
	}
	for _, member := range Members {
		s.profiles.records[member] = object{"member": member}
	}
	return s
}

func (s *shed) routes() map[string]map[string]operation {
	return map[string]map[string]operation{
		"/tools": {
			"GET":  {"listTools", true, s.listTools},
			"POST": {"createTool", false, s.createTool},
		},
		"/tools/{id}": {
			"GET":    {"getTool", true, s.tools.get},
			"PUT":    {"replaceTool", false, s.tools.change},
			"PATCH":  {"updateTool", false, s.tools.change},
			"DELETE": {"deleteTool", false, s.tools.remove},
		},
		"/tools/{id}/label": {"GET": {"getToolLabel", true, s.toolLabel}},
		"/loans": {
			"GET":  {"listLoans", false, s.listLoans},
			"POST": {"createLoan", false, s.createLoan},
		},
		"/loans/{id}": {
			"GET":    {"getLoan", false, s.loans.get},
			"PATCH":  {"updateLoan", false, s.loans.change},
			"DELETE": {"deleteLoan", false, s.loans.remove},
		},
		"/shelves/{id}": {
			"GET":    {"getShelf", false, s.shelves.get},
			"PUT":    {"putShelf", false, s.shelves.put},
			"PATCH":  {"updateShelf", false, s.shelves.change},
			"DELETE": {"deleteShelf", false, s.shelves.remove},
		},
		"/members/me": {
			"GET":   {"getProfile", false, s.profiles.get},
			"PATCH": {"updateProfile", false, s.profiles.change},
		},
		"/opening-hours": {"GET": {"getOpeningHours", true, openingHours}},
		"/reports/usage": {"GET": {"getUsage", false, s.usage}},
	}
}

func (s *shed) listTools(c *call) *reply {
	query, limit := c.URL.Query(), 10
	if query.Has("limit") {
		limit, _ = strconv.Atoi(query.Get("limit"))
	}
	if limit < 1 || limit > 50 || limit > 20 && c.has(strictLimit) {
		return problem(http.StatusBadRequest, "limit is not valid")
	}
	part := strings.ToLower(query.Get("q"))
	if utf8.RuneCountInString(part) > 80 {
		return problem(http.StatusBadRequest, "q is too long")
	}
	return s.tools.list("name", limit, func(tool object) bool {
		return strings.Contains(strings.ToLower(fmt.Sprint(tool["name"])), part)
	})
}

func (s *shed) createTool(c *call) *reply {
	sent, refusal := c.parse()
	if refusal != nil {
		return refusal
	}
	tool := object{"id": fmt.Sprintf("t%012x", rand.Int64N(1<<48)), "owner": c.member, "verified": false}
	if refusal := c.apply(s.tools.fields, sent, tool); refusal != nil {
		return refusal
	}
	if name := fmt.Sprint(tool["name"]); c.has(crash) && len(name) != utf8.RuneCountInString(name) {
		return problem(http.StatusInternalServerError, fmt.Sprintf("cannot index %q as ASCII", name))
	}
	return s.tools.add(c, tool)
}

func (s *shed) toolLabel(c *call) *reply {
	tool, refusal := s.tools.reach(c)
	if refusal != nil {
		return refusal
	}
	name := fmt.Sprint(tool["name"])
	if !c.has(unescapedLabel) {
		name = html.EscapeString(name)
	}
	return respond(http.StatusOK, "text/html; charset=utf-8", []byte("<h1>"+name+"</h1>"))
}

func (s *shed) listLoans(c *call) *reply {
	return s.loans.list("id", 10, func(loan object) bool { return loan["borrower"] == c.member })
}

func (s *shed) createLoan(c *call) *reply {
	sent, refusal := c.parse()
	if refusal != nil {
		return refusal
	}
	if _, present := sent["days"]; !present && c.has(daysOptional) {
		sent["days"] = 7.0
	}
	loan := object{"borrower": c.member}
	if refusal := c.apply(append([]field{{"toolId", true, text(40)}}, s.loans.fields...), sent, loan); refusal != nil {
		return refusal
	}
	if s.tools.records[fmt.Sprint(loan["toolId"])] == nil {
		return problem(http.StatusConflict, "that tool is not on offer")
	}
	s.lastLoan++
	loan["id"] = s.lastLoan
	return s.loans.add(c, loan)
}

func openingHours(*call) *reply {
	return respond(http.StatusOK, "application/json", encode(object{"opens": "09:00", "closes": "18:30"}))
}

func (s *shed) usage(c *call) *reply {
	query, accept := c.URL.Query(), c.Header.Get("Accept")
	tools, loans := len(s.tools.records), len(s.loans.records)
	switch {
	case c.member != Members[0]:
		return problem(http.StatusForbidden, "reports are for stewards")
	case query.Has("period") && !oneOf("week", "month", "year")(query.Get("period")):
		return problem(http.StatusBadRequest, "period is not valid")
	case accept == "", strings.Contains(accept, "application/json"), strings.Contains(accept, "/*"):
		return respond(http.StatusOK, "application/json", encode(object{"tools": tools, "loans": loans}))
	case strings.Contains(accept, "text/csv"):
		return respond(http.StatusOK, "text/csv", fmt.Appendf(nil, "tools,loans\n%d,%d\n", tools, loans))
	}
	return problem(http.StatusNotAcceptable, "ask for application/json or text/csv")
}
