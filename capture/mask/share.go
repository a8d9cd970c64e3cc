package mask

import (
	"bytes"
	"slices"
	"strings"

	"github.com/rejudge/rejudge/capture/run"
)

// minQuoted is the length from which a secret is looked for in the rest of a shared exchange and in
// sentences about it. Outputs are not judged, so this is far below minEcho.
const minQuoted = 6

// tooSlightToQuote is true of a secret that would be found by chance, or within a mask.
func (h hidden) tooSlightToQuote() bool {
	return len(h.value) < minQuoted || strings.Contains(run.Mask, string(h.value))
}

// Share readies a stored exchange for an output. It masks any credentials that were kept, and then
// secret-named members and parameters and token-shaped values wherever they are. Caller is left alone.
func Share(x *run.Exchange, schemes ...Scheme) {
	caller := x.Caller
	(&Masker{options: Options{Schemes: schemes}}).share(x)
	x.Caller = caller
}

// Share is the function Share for a copy of a run: credentials that were kept get their numbers.
// It does nothing if the Masker keeps secrets.
func (m *Masker) Share(x *run.Exchange) {
	if caller := x.Caller; !m.options.Keep {
		if m.share(x); x.Caller == run.Anonymous || x.Caller == "" {
			x.Caller = caller
		}
	}
}

// ShareText masks the secrets in text that is bound for an output. A long hash looks like a token,
// so pass only text that may quote a recording.
func ShareText(text string) string {
	s := scanner{splice: splice{text: []byte(text)}}
	if s.scan(); !s.changed() {
		return text
	}
	return string(s.result())
}

// ShareAbout returns a ShareText for sentences about x, which also masks the values that Share
// would mask in x: a sentence may quote a password without its name. Call it before Share.
func ShareAbout(x *run.Exchange, schemes ...Scheme) func(string) string {
	copied := *x
	secrets := (&Masker{options: Options{Schemes: schemes}}).share(&copied)
	return func(text string) string { return ShareText(replaceAll(text, secrets)) }
}

func (m *Masker) share(x *run.Exchange) (secrets []hidden) {
	for _, message := range []*run.Message{&x.Request, &x.Reply} {
		if packed := *message; packed.BodyState == run.Whole && len(packed.Body) > 0 && packed.Headers.Get("Content-Encoding") != nil {
			// A compressed body is shared as it was sent, unless it holds a secret.
			_ = message.Decode()
			defer func(plain []byte) {
				if bytes.Equal(message.Body, plain) {
					message.Body, message.BodyState = packed.Body, packed.BodyState
				}
			}(message.Body)
		}
	}
	m.mask(x, &secrets)
	scan := func(text []byte, form bool) *scanner {
		s := &scanner{splice: splice{text: text}, schemes: m.options.Schemes, form: form, found: secrets}
		s.scan()
		secrets = s.found
		return s
	}
	if m.harmless == nil {
		m.harmless = make([]string, 64)
	}
	shareValue := func(value []byte) []byte {
		known := &m.harmless[len(value)%len(m.harmless)]
		if *known == string(value) {
			return value
		}
		s := scan(value, false)
		if !s.changed() {
			*known = string(value)
		}
		return s.result()
	}
	x.Target = string(scan([]byte(x.Target), true).result())
	for _, text := range []*string{&x.StatusText, &x.Reason, &x.Mutation, &x.Series, &x.Labels} {
		*text = string(scan([]byte(*text), false).result())
	}
	messages := []*run.Message{&x.Request, &x.Reply}
	for _, message := range messages {
		s := scan(message.Body, bytes.Contains(message.Headers.Get("Content-Type"), []byte("urlencoded")))
		if message.Body = s.result(); s.retyped && message.BodyState.Complete() {
			message.BodyState = run.Lossy
		}
		message.Headers, message.Trailers = shareHeaders(message.Headers, shareValue), shareHeaders(message.Trailers, shareValue)
	}
	secrets = firstDistinct(slices.DeleteFunc(secrets, hidden.tooSlightToQuote))
	for _, s := range longestFirst(secrets) {
		// A plain word or number is as likely to be a member's name or an identifier as an echo.
		if slices.ContainsFunc(s.value, isLetter) && (len(s.value) >= minEcho || bytes.ContainsAny(s.value, "0123456789!@#$%^&*?")) {
			s.maskEchoes(x)
			x.Request.Body = s.replace(x.Request.Body, anchorOf(s.value))
		}
	}
	return secrets
}

// firstDistinct keeps as many as are looked for, so that one which is repeated crowds out no other.
func firstDistinct(secrets []hidden) (kept []hidden) {
	for _, s := range secrets {
		if len(kept) < maxEchoes && !slices.ContainsFunc(kept, func(k hidden) bool { return k.role == s.role && bytes.Equal(k.value, s.value) }) {
			kept = append(kept, s)
		}
	}
	return kept
}

// shareHeaders masks each value, but for a multipart boundary, which looks like a token.
func shareHeaders(h run.Headers, share func([]byte) []byte) run.Headers {
	if len(h) == 0 {
		return h
	}
	out := make(run.Headers, 0, len(h))
	for line := range bytes.Lines(h) {
		name := line[:bytes.IndexByte(line, ':')+1]
		value := line[len(name):]
		if run.SameName(name, "Content-Type:") {
			parameters := bytes.Split(value, []byte(";"))
			for i, parameter := range parameters[1:] {
				if key, _, _ := bytes.Cut(parameter, []byte("=")); !run.SameName(bytes.TrimSpace(key), "boundary") {
					parameters[i+1] = share(parameter)
				}
			}
			value = bytes.Join(parameters, []byte(";"))
		} else {
			value = share(value)
		}
		out = append(append(out, name...), value...)
	}
	return out
}

// Text masks a command line, or other free text that is to be stored with a run.
func (m *Masker) Text(text string) string {
	if m.options.Keep {
		return text
	}
	s := scanner{splice: splice{text: []byte(text)}, schemes: m.options.Schemes, command: true}
	s.scan()
	return string(s.result())
}
