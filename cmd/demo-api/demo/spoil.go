package demo

import (
	"fmt"
	"net/http"
	"strings"
	"time"
)

// This file holds the faults that change one operation's reply in a way of their own.

func bodyIn204(_ *call, r *reply) {
	if r.status == http.StatusNoContent {
		*r = *respond(r.status, "application/json", encode(object{"deleted": true}))
	}
}

func wrongLocation(_ *call, r *reply) {
	if r.status == http.StatusCreated {
		r.header.Set("Location", strings.Replace(r.header.Get("Location"), "/loans/", "/loan/", 1))
	}
}

func offerTrace(c *call, r *reply) {
	if c.Method == http.MethodOptions {
		r.header.Set("Allow", r.header.Get("Allow")+", TRACE")
	}
}

// longestSleep bounds how long a request can hold the API up.
const longestSleep = 10 * time.Second

func imitateSleep(c *call, _ *reply) {
	_, rest, _ := strings.Cut(c.URL.Query().Get("q"), "SLEEP(")
	var seconds float64
	if _, err := fmt.Sscanf(rest, "%g)", &seconds); err == nil {
		select {
		case <-time.After(time.Duration(min(seconds, longestSleep.Seconds()) * float64(time.Second))):
		case <-c.Context().Done():
		}
	}
}

func forgetToken(c *call, r *reply) {
	if c.member == Members[len(Members)-1] {
		*r = *unauthorised()
	}
}

const trace = "panic: regexp: missing closing ]\n\ngoroutine 34 [running]:\n" +
	"toolshed/search.compile(...)\n\t/srv/toolshed/search/pattern.go:41\n" +
	"toolshed/api.listTools(0xc000112a80)\n\t/srv/toolshed/api/tools.go:87 +0x1d4\n"

func leakTrace(c *call, r *reply) {
	if q := c.URL.Query().Get("q"); strings.Count(q, "[") > strings.Count(q, "]") {
		*r = *respond(http.StatusInternalServerError, "text/plain; charset=utf-8", []byte(trace))
	}
}

func serveHidden(c *call, r *reply) {
	if c.Method == http.MethodPost && c.URL.Path == BasePath+"/opening-hours" {
		*r = *openingHours(c)
	}
}

func hang(c *call, _ *reply) {
	if c.URL.Query().Get("period") == "year" {
		<-c.Context().Done()
		panic(http.ErrAbortHandler)
	}
}

func dropHardening(_ *call, r *reply) {
	for name := range hardening() {
		r.header.Del(name)
	}
}

func gone(_ *call, r *reply) {
	if r.status == http.StatusNotFound {
		*r = *problem(http.StatusGone, "the tool was withdrawn")
	}
}

func plainText(_ *call, r *reply) { r.header.Set("Content-Type", "text/plain; charset=utf-8") }
