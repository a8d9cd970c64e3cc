package mask

import (
	"bytes"
	"slices"
	"strings"
)

// tokenPrefixes begin the tokens of well-known issuers.
var tokenPrefixes = strings.Fields("ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- xoxb- xoxp- xoxa- xoxs- " +
	"sk- sk_live_ sk_test_ rk_live_ whsec_ npm_ pypi- hf_ AKIA ASIA AIza")

// minRandom is the length from which random text is taken for a token. Identifiers that a reader
// needs are shorter (MongoDB's have 24 characters, ULIDs 26) or have dashes (UUIDs).
const minRandom = 32

// shapes guesses at the tokens that have no name. A hash looks the same.
func (r *reader) shapes(text []byte) { r.shapesAs(text, guess) }

func (r *reader) shapesAs(text []byte, role role) {
	for start := 0; start < len(text); start++ {
		if !isWord(text[start]) {
			continue
		}
		word := span{start, skip(text, start, isWord)}
		token := tokenAt(text, word)
		r.add(place{span: token, value: token.of(text), role: role})
		start = max(word.end, token.end)
	}
}

// tokenAt finds the token that a word begins. It is empty if there is none.
func tokenAt(text []byte, at span) span {
	word := at.of(text)
	switch {
	case string(word) == "-----BEGIN":
		return privateKey(text, at.end)
	case bytes.HasPrefix(word, []byte("--")):
		// The boundary of a multipart body.
		return span{}
	case bytes.HasPrefix(word, []byte("eyJ")) && len(word) >= 10 && standsAt(text, at.end, "."):
		return span{at.start, skip(text, at.end, func(c byte) bool { return isWord(c) || c == '.' })}
	case hasTokenPrefix(word):
		return at
	}
	if encoded := base64At(text, at); encoded.end > 0 {
		return encoded
	}
	if looksRandom(word, true) {
		return at
	}
	return span{}
}

func hasTokenPrefix(word []byte) bool {
	const shortest = 16
	if len(word) < shortest || word[2] == '-' && !slices.ContainsFunc(word, isDigit) {
		return false
	}
	return slices.ContainsFunc(tokenPrefixes, func(prefix string) bool { return standsAt(word, 0, prefix) })
}

// base64At joins a word to the next ones only in what is plainly base64, or a path would be one token.
func base64At(text []byte, word span) span {
	if standsAt(text, word.start-1, "/") || standsAt(text, word.start-1, "+") {
		return span{}
	}
	digitsEnd := skip(text, word.start, func(c byte) bool { return isAlphanumeric(c) || c == '+' || c == '/' })
	end := skip(text, digitsEnd, func(c byte) bool { return c == '=' })
	if end > word.end && (end-word.start)%4 == 0 && looksRandom(text[word.start:digitsEnd], false) {
		return span{word.start, end}
	}
	return span{}
}

// looksRandom tells generated text from long names, which change between digits, small letters and
// capitals far less often. Text of one case, such as hex, needs a long run with no dash.
func looksRandom(text []byte, allowOneCase bool) bool {
	if len(text) < minRandom {
		return false
	}
	var changes, numbers, length, longest int
	var last byte
	for _, c := range text {
		if !isAlphanumeric(c) {
			length = 0
			continue
		}
		if isDigit(c) != isDigit(last) || isLower(c) != isLower(last) || last == 0 {
			changes++
			if isDigit(c) {
				numbers++
			}
		}
		last = c
		length++
		longest = max(longest, length)
	}
	hasBothCases := slices.ContainsFunc(text, isLower) && slices.ContainsFunc(text, isUpper)
	if hasBothCases && changes*100 >= len(text)*45 {
		return true
	}
	return allowOneCase && longest >= minRandom && numbers >= 3
}

// privateKey finds the inside of a PEM block whose "-----BEGIN" ends at i.
func privateKey(text []byte, i int) span {
	const title, longestTitle = "PRIVATE KEY-----", 40
	head := text[:min(len(text), i+longestTitle)]
	at := untilText(head, i, title)
	if at == len(head) {
		return span{}
	}
	return span{at + len(title), untilText(text, at+len(title), "--")}
}
