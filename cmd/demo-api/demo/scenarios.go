package demo

import (
	"fmt"
	"net/url"
	"strings"
)

// scenario is a few requests that belong together.
type scenario func(*client)

// singles are scenarios whose requests do not depend on each other.
func singles() []scenario {
	return []scenario{browse, searchBadly, offerBadly, borrowBadly, tryMethods, tryWithoutToken, readReports}
}

// sequences are scenarios that follow a resource.
func sequences() []scenario {
	return []scenario{replaceTool, patchTool, guardTool, labelTool, borrow, keepShelf, repeatShelf, shareShelf, editProfile}
}

// The callers who are not members. The API does not know the stranger's token.
const (
	nobody   = ""
	stranger = "mallory"
)

// members returns two different members.
func (c *client) members() (one, other string) {
	i := c.random.IntN(len(Members))
	return Members[i], Members[(i+1)%len(Members)]
}

func (c *client) tool() object {
	return object{
		"name":     pick(c, "Hedge trimmer", "Cordless drill", "Step ladder", "Wheelbarrow", "Jigsaw", "Steam mop"),
		"category": pick(c, "garden", "woodwork", "cleaning"),
		"deposit":  5 * (1 + c.random.IntN(20)),
	}
}

func (c *client) note() string {
	return pick(c, "Ring first", "Back by Sunday", "Mind the cable", "It's behind the door")
}

// withTool offers a tool, plays the steps on it and withdraws it.
func (c *client) withTool(owner string, tool object, steps func(path, id string)) {
	if made := c.send(owner, "POST", "/tools", tool); made.id != "" {
		steps(made.location, made.id)
		c.send(owner, "DELETE", made.location, nil)
		c.send(nobody, "GET", made.location, nil)
	}
}

func browse(c *client) {
	c.send(nobody, "GET", "/opening-hours", nil)
	c.send(nobody, "GET", "/tools?limit=3&q="+pick(c, "drill", "ladder", "saw"), nil)
	c.send(pick(c, Members...), "GET", fmt.Sprint("/tools?q=mop&limit=", 21+c.random.IntN(30)), nil)
	for _, member := range Members {
		c.send(member, "GET", "/loans", nil)
	}
}

func searchBadly(c *client) {
	c.send(nobody, "GET", "/tools?limit="+pick(c, "0", "51", "-1", "many"), nil)
	c.send(nobody, "GET", "/tools?q="+url.QueryEscape(pick(c, "[a-z", "saw [")), nil)
	c.send(nobody, "GET", fmt.Sprint("/tools/t", c.random.IntN(1000)), nil)
}

func offerBadly(c *client) {
	owner, _ := c.members()
	bad := c.tool()
	bad[pick(c, "name", "category", "deposit")] = pick[any](c, "", -1, true)
	c.send(owner, "POST", "/tools", bad)
	switch c.random.IntN(3) {
	case 0:
		c.sendBytes(owner, "POST", "/tools", []byte(`{"name": "Rake`))
	case 1:
		c.sendBytes(owner, "POST", "/tools", []byte("name=Rake"), "Content-Type", "application/x-www-form-urlencoded")
	default:
		c.send(owner, "POST", "/tools", object{"name": "Rake", "category": "garden", "notes": strings.Repeat("long ", 210)})
	}
	accented := c.tool()
	accented["name"] = pick(c, "Sécateur", "Stichsäge", "Cortacésped")
	c.withTool(owner, accented, func(string, string) {})
}

func borrowBadly(c *client) {
	owner, borrower := c.members()
	c.send(borrower, "POST", "/loans", nil)
	c.send(borrower, "POST", "/loans", object{"toolId": "t0", "days": 3})
	c.withTool(owner, c.tool(), func(_, id string) {
		c.send(borrower, "POST", "/loans", object{"toolId": id})
		c.send(borrower, "POST", "/loans", object{"toolId": id, "days": pick[any](c, 0, 29, 1.5, "two")})
	})
}

func tryMethods(c *client) {
	c.send(nobody, "OPTIONS", pick(c, "/tools", "/loans", "/members/me"), nil)
	c.send(pick(c, Members...), "POST", "/opening-hours", nil)
}

func tryWithoutToken(c *client) {
	c.send(nobody, "GET", "/loans", nil)
	c.send(nobody, "POST", "/tools", c.tool())
	c.send(stranger, "GET", "/members/me", nil)
}

func readReports(c *client) {
	steward, path := Members[0], "/reports/usage?period="+pick(c, "week", "month")
	for _, caller := range []string{steward, Members[1], nobody} {
		c.send(caller, "GET", path, nil)
	}
	c.send(steward, "GET", path, nil, "Accept", "text/csv")
	c.send(steward, "GET", path, nil, "Accept", "application/xml")
}

// slowRequests can each take seconds, so they are sent only once.
func slowRequests(c *client) {
	c.send(nobody, "GET", "/tools?q="+url.QueryEscape(fmt.Sprintf("saw' OR SLEEP(%g)-- ", c.sleep.Seconds())), nil)
	c.send(Members[0], "GET", "/reports/usage?period=year", nil)
}

func replaceTool(c *client) {
	owner, _ := c.members()
	first, second := c.tool(), c.tool()
	first["notes"], first["deposit"], second["tags"] = c.note(), 200, []string{"mains"}
	c.withTool(owner, first, func(path, _ string) {
		old := c.send(owner, "GET", path, nil)
		c.send(owner, "PUT", path, second, "If-Match", old.etag)
		c.send(owner, "GET", path, nil)
		c.send(owner, "PUT", path, second)
		current := c.send(owner, "GET", path, nil)
		c.send(owner, "PUT", path, c.tool(), "If-Match", old.etag)
		c.send(owner, "GET", path, nil, "If-None-Match", current.etag)
	})
}

func patchTool(c *client) {
	owner, _ := c.members()
	c.withTool(owner, c.tool(), func(path, _ string) {
		c.send(owner, "GET", path, nil)
		for _, patch := range []object{
			{"name": "Lawn mower", "deposit": 501},
			{"notes": c.note(), "verified": true},
			{"deposit": 0, "notes": nil},
		} {
			c.send(owner, "PATCH", path, patch)
			c.send(owner, "GET", path, nil)
		}
	})
}

func guardTool(c *client) {
	owner, other := c.members()
	c.withTool(owner, c.tool(), func(path, _ string) {
		c.send(nobody, "PATCH", path, object{"deposit": 1})
		c.send(other, "PUT", path, c.tool())
		c.send(other, "DELETE", path, nil)
		c.send(other, "GET", path, nil)
	})
}

func labelTool(c *client) {
	owner, _ := c.members()
	tool := c.tool()
	tool["name"] = pick(c, "<script>alert(1)</script>", "<img src=x onerror=alert(1)>")
	c.withTool(owner, tool, func(path, _ string) { c.send(owner, "GET", path+"/label", nil) })
}

func borrow(c *client) {
	owner, borrower := c.members()
	c.withTool(owner, c.tool(), func(_, id string) {
		made := c.send(borrower, "POST", "/loans", object{"toolId": id, "days": 1 + c.random.IntN(14), "note": c.note()})
		if made.id == "" {
			return
		}
		path := "/loans/" + made.id
		c.send(borrower, "GET", made.location, nil)
		c.send(borrower, "PATCH", path, object{"days": 15 + c.random.IntN(14)})
		c.send(borrower, "GET", path, nil)
		c.send(borrower, "DELETE", path, nil)
		c.send(borrower, "GET", path, nil)
		if made = c.send(borrower, "POST", "/loans", object{"toolId": id, "days": 1}); made.id != "" {
			c.send(owner, "GET", "/loans/"+made.id, nil)
			c.send(borrower, "DELETE", "/loans/"+made.id, nil)
		}
	})
}

func keepShelf(c *client) {
	member, _ := c.members()
	path := fmt.Sprintf("/shelves/bay-%x", c.random.Uint64()>>16)
	c.send(member, "GET", path, nil)
	c.send(member, "PATCH", path, object{"label": "Paint"})
	c.send(member, "GET", path, nil)
	for _, capacity := range []int{10, 12} {
		c.send(member, "PUT", path, object{"label": "Paint", "capacity": capacity})
		c.send(member, "GET", path, nil)
	}
	c.send(nobody, "DELETE", path, nil)
	c.send(member, "DELETE", path, nil)
	c.send(member, "GET", path, nil)
}

func repeatShelf(c *client) {
	member, _ := c.members()
	path, shelf := fmt.Sprintf("/shelves/Loft-%x", c.random.Uint64()>>16), object{"label": "Ladders", "capacity": 4}
	c.send(member, "PUT", path, shelf)
	c.send(member, "PUT", path, shelf)
	c.send(member, "DELETE", path, nil)
}

// shareShelf has every client work on the same two shelves, so that sequences which look faulty
// arise from races alone.
func shareShelf(c *client) {
	member, path := pick(c, Members[:2]...), pick(c, "/shelves/front", "/shelves/back")
	seen := c.send(member, "GET", path, nil)
	switch c.random.IntN(6) {
	case 0:
		c.send(member, "DELETE", path, nil)
	case 1:
		c.send(member, "PATCH", path, object{"note": c.note()}, "If-Match", seen.etag)
	case 2:
		c.send(member, "PATCH", path, object{"label": pick(c, "Garden", "Spares"), "capacity": pick(c, 0, 20)})
	default:
		c.send(member, "PUT", path, object{"label": pick(c, "Garden", "Spares"), "capacity": 20})
	}
	c.send(member, "GET", path, nil)
}

func editProfile(c *client) {
	member, _ := c.members()
	c.send(member, "GET", "/members/me", nil)
	c.send(member, "PATCH", "/members/me", object{
		"street": pick(c, "Mill Lane", "Elm Row", "Quay Side"), "doorCode": 1000 + c.random.IntN(9000),
	})
	c.send(member, "GET", "/members/me", nil)
	c.send(member, "PATCH", "/members/me", object{})
}
