package mask

import (
	"bytes"
	"slices"
	"strings"
)

// tokenPrefixes begin the tokens of well-known issuers.
var tokenPrefixes = strings.Fields("ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- xoxb- xoxp- xoxa- xoxs- sk- sk_live_ sk_test_ rk_live_ whsec_ npm_ pypi- hf_ AKIA ASIA AIza")

// minRandom is the length from which random text is taken for a token. Identifiers that a reader
// needs are shorter (MongoDB's have 24 characters, ULIDs 26) or have dashes (UUIDs).
const minRandom = 32

// shaped masks the word at [start, end) if it begins a token, and returns how far it has read.
func (s *scanner) shaped(start, end int) int {
	word := s.text[start:end]
	switch {
	case string(word) == "-----BEGIN":
		return s.privateKey(end)
	case bytes.HasPrefix(word, []byte("--")):
		// The boundary of a multipart body.
		return end
	case bytes.HasPrefix(word, []byte("eyJ")) && len(word) >= 10 && s.at(end, "."):
		return s.hide(start, s.skip(end, func(c byte) bool { return isWord(c) || c == '.' }))
	case len(word) >= minEcho && slices.ContainsFunc(tokenPrefixes, func(p string) bool { return bytes.HasPrefix(word, []byte(p)) }) &&
		(word[2] != '-' || slices.ContainsFunc(word, isDigit)):
		return s.hide(start, end)
	}
	// Slashes join a word to the next only in what is plainly base64, or a path would be one token.
	if !s.form && (s.at(end, "+") || s.at(end, "/") || s.at(end, "=")) && (start == 0 || s.text[start-1] != '/' && s.text[start-1] != '+') {
		body := s.skip(start, func(c byte) bool { return isAlphanumeric(c) || c == '+' || c == '/' })
		stop := s.skip(body, func(c byte) bool { return c == '=' })
		if text := s.text[start:stop]; body >= end && len(text)%4 == 0 && looksRandom(s.text[start:body], false) {
			return s.hide(start, stop)
		}
	}
	if looksRandom(word, true) {
		return s.hide(start, end)
	}
	return end
}

// looksRandom tells generated text from long names, which change between digits, small letters and
// capitals far less often. Text of one case, such as hex, needs a long stretch with no dash.
func looksRandom(text []byte, allowOneCase bool) bool {
	if len(text) < minRandom {
		return false
	}
	var changes, numbers, stretch, longest int
	var last, seen byte
	for _, c := range text {
		var class byte
		switch {
		case isDigit(c):
			class = 1
		case isLetter(c):
			class = 2 << (c >> 5 & 1)
		default:
			stretch = 0
			continue
		}
		if class != last {
			changes++
			numbers += int(class & 1)
		}
		stretch++
		last, seen, longest = class, seen|class, max(longest, stretch)
	}
	if seen&6 == 6 && changes*100 >= len(text)*45 {
		return true
	}
	return allowOneCase && longest >= minRandom && numbers >= 3
}

// privateKey masks the inside of a PEM block whose "-----BEGIN" ends at i.
func (s *scanner) privateKey(i int) int {
	const title = "PRIVATE KEY-----"
	at := bytes.Index(s.text[i:min(len(s.text), i+40)], []byte(title))
	if at < 0 {
		return i
	}
	start := i + at + len(title)
	end := start
	for end < len(s.text) && s.text[end] != '"' && !s.at(end, "--") {
		end++
	}
	return s.hide(start, end)
}
