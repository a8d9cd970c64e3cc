package mask

import "github.com/rejudge/rejudge/capture/run"

// Share readies a stored exchange for an output. It masks what a run would, and what is only guessed
// to be secret. The new masks have no numbers, and Caller is left alone.
func Share(x *run.Exchange, schemes ...Scheme) {
	caller := x.Caller
	newUnnumbered(Options{Schemes: schemes}).mask(x, true)
	x.Caller = caller
}

// Share is the function Share for a copy of a run, in which each mask has a number. Let the Masker
// Study the run first. It does nothing if the Masker keeps secrets.
func (m *Masker) Share(x *run.Exchange) {
	if m.options.Keep {
		return
	}
	m.mutex.Lock()
	defer m.mutex.Unlock()
	caller := x.Caller
	m.mask(x, true)
	if x.Caller == run.Anonymous || x.Caller == "" {
		x.Caller = caller
	}
}

// ShareText masks the secrets in text that is bound for an output. A long hash looks like a token,
// so pass only text that may quote a recording.
func ShareText(text string) string {
	return maskText(text, reader{guesses: true}, (*reader).any, nil)
}

// ShareAbout returns a ShareText for sentences about x, which also masks the values that Share
// would mask in x: a sentence may quote a password without its name. Call it before Share.
func ShareAbout(x *run.Exchange, schemes ...Scheme) func(string) string {
	copied := *x
	m := newUnnumbered(Options{Schemes: schemes})
	m.mask(&copied, true)
	return func(text string) string { return maskText(text, reader{guesses: true}, (*reader).any, m.echoes()) }
}

// Text masks a command line, or other free text that is to be stored with a run.
func (m *Masker) Text(text string) string {
	read := (*reader).command
	switch {
	case m.options.Keep:
		return text
	case isJSON([]byte(text)):
		read = (*reader).json
	}
	return maskText(text, reader{schemes: m.options.Schemes, guesses: true, inRequest: true}, read, nil)
}

func maskText(text string, r reader, read func(*reader, []byte), echoes search) string {
	f := field{syntax: noteSyntax, text: []byte(text), string: &text}
	read(&r, f.text)
	new(Masker).replace(&f, append(r.places, echoes.in(&f)...))
	return text
}
