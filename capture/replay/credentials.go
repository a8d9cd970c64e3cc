package replay

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rejudge/rejudge/capture/mask"
	"github.com/rejudge/rejudge/capture/run"
)

// credentials put back what masking took out.
type credentials struct {
	// values are by whole label.
	values  secrets
	headers []header
}

// secrets gives the values of labels.
type secrets map[string]string

// header is one that the user gave.
type header struct {
	name, value  string
	isCredential bool
}

// sendable reports whether a value can go in a header without ending it, and is no mask.
func sendable(value string) bool {
	return !strings.ContainsAny(value, "\r\n\x00") && !mask.Holds(value)
}

func isHeaderName(name string) bool { return name != "" && !strings.ContainsAny(name, " \t\r\n:") }

// parseCredentials never quotes what it refuses, which may be a secret.
func parseCredentials(auth, headers []string, schemes []mask.Scheme) (*credentials, error) {
	c := &credentials{values: map[string]string{}}
	for _, pair := range auth {
		label, value, _ := strings.Cut(pair, "=")
		if isNumber([]byte(label)) {
			label = run.Mask + "." + label
		}
		if start, end := mask.Find([]byte(label)); start != 0 || end != len(label) || value == "" || !sendable(value) {
			return nil, errors.New("--auth takes a label and the secret that it stands for, on one line, such as " + run.Mask + ".1=SECRET or 1=SECRET")
		}
		c.values[label] = value
	}
	for _, line := range headers {
		name, value, found := strings.Cut(line, ":")
		if !found || !isHeaderName(name) || !sendable(line) {
			return nil, errors.New(`--header takes a name and a value with no mask in it, on one line, such as "Authorization: Bearer SECRET"`)
		}
		h := header{name: name, value: strings.TrimSpace(value)}
		alone := run.Exchange{Request: run.Message{Headers: run.AppendHeader(nil, name, h.value), HeadersState: run.Whole}}
		h.isCredential = mask.Caller(&alone, schemes) != run.Anonymous || strings.EqualFold(name, "Cookie")
		c.headers = append(c.headers, h)
	}
	return c, nil
}

// unmask appends text with each label replaced by its value, and reports whether no mask is left.
func (s secrets) unmask(out, text []byte, encode func(string) string) (_ []byte, clear bool) {
	from := len(out)
	for {
		start, end := mask.Find(text)
		if start < 0 {
			out = append(out, text...)
			return out, !mask.Holds(out[from:])
		}
		value, given := s[string(text[start:end])]
		if !given {
			return out[:from], false
		}
		out, text = append(append(out, text[:start]...), encode(value)...), text[end:]
	}
}

func asIs(value string) string { return value }

// unmaskList is unmask for a query or a Cookie header. It leaves out each item that keeps a mask, and
// tells dropped.
func (s secrets) unmaskList(
	out, list []byte, separator byte, encode func(string) string, dropped func(item []byte),
) []byte {
	from := len(out)
	for item := range bytes.SplitSeq(list, []byte{separator}) {
		before := len(out)
		if before > from {
			out = append(out, separator)
		}
		var clear bool
		if out, clear = s.unmask(out, item, encode); !clear {
			out = out[:before]
			dropped(item)
		}
	}
	return out
}

func (c *credentials) anyInHeaders() bool {
	return slices.ContainsFunc(c.headers, func(h header) bool { return h.isCredential })
}

// CheckAuth refuses an --auth for a label that the run does not have, which would be dropped unseen.
func (p *Player) CheckAuth() error {
	for _, label := range slices.Sorted(maps.Keys(p.credentials.values)) {
		if p.survey.labels[label] != nil {
			continue
		}
		var needed []string
		for _, u := range p.Users() {
			for _, l := range u.Labels {
				if short, _ := Number(l.Label); l.Label != mask.Somebody && !slices.Contains(needed, short) {
					needed = append(needed, short)
				}
			}
		}
		if len(needed) == 0 {
			return fmt.Errorf("--auth gives %s, and the run needs no label; give a credential with --header", label)
		}
		return fmt.Errorf("--auth gives %s, which the run does not have; its labels include %s",
			label, strings.Join(needed[:min(len(needed), 10)], ", "))
	}
	return nil
}
