package mask

import (
	"bytes"
	"slices"
	"strings"

	"github.com/rejudge/rejudge/capture/run"
)

// role is how sure we are that a value is secret, and what follows from that.
type role uint8

const (
	ordinary role = iota
	// A guess is masked in outputs, and stays in the run.
	guess
	// A secret is masked everywhere, and says nothing about who called.
	secret
	// A credential is a secret that tells one caller from another.
	credential
	// A declared credential is one of the document's security schemes.
	declared
)

// meaning is what a name says about its value.
type meaning struct {
	// inHead is the role of a header or a query parameter, and inBody that of a member or a field.
	inHead, inBody role
	// ifGenerated marks a name that is as often an everyday one, so the value must look generated too.
	ifGenerated bool
	// whole marks an ending that must be all of the name, apart from a leading "x".
	whole bool
}

// ending gives a name its meaning by how it ends, once case and punctuation are gone.
type ending struct {
	text string
	meaning
}

// endings are listed under their last two letters. The first that fits decides.
var endings = indexEndings([]ending{
	{"pagetoken pagingtoken paginationtoken nexttoken prevtoken previoustoken continuationtoken continuetoken " +
		"cursortoken scrolltoken resumetoken startingtoken skiptoken deltatoken synctoken " +
		"aftertoken beforetoken markertoken offsettoken forwardtoken backwardtoken resumptiontoken " +
		"postmantoken idempotencytoken allowcredentials", meaning{}},
	{"srftoken refreshtoken proxyauthorization secret secretkey privatekey signingkey encryptionkey licensekey " +
		"accountkey password passwd passphrase passcode pwd otp passwordconfirmation passwordconfirm passwordhash " +
		"passwordagain passwordrepeat csrf passwords codeverifier clientassertion devicecode authcode " +
		"passwordnew passwordold passwordcurrent passwordconfirmed passwordverify secretvalue " +
		"authorizationcode mfacode otpcode recoverycode recoverycodes authpass", meaning{inHead: secret, inBody: secret}},
	{"pass pin", meaning{inHead: secret, inBody: secret, whole: true}},
	{"token authorization apikey accesskey authkey appkey applicationkey subscriptionkey masterkey adminkey " +
		"clientkey sessionkey functionskey consumerkey userkey servicekey jwt sessid",
		meaning{inHead: credential, inBody: credential}},
	{"bearer", meaning{inHead: credential, inBody: credential, whole: true}},
	{"credential credentials sessionid", meaning{inHead: credential, inBody: guess}},
	{"auth authentication", meaning{inHead: credential, inBody: guess, whole: true}},
	{"signature cookie apikeys secrets", meaning{inHead: secret, inBody: guess}},
	{"sig", meaning{inHead: secret, inBody: guess, whole: true}},
	{"key keys session", meaning{inHead: credential, inBody: guess, ifGenerated: true, whole: true}},
	{"tokens", meaning{inHead: credential, inBody: guess, ifGenerated: true}},
	{"refresh access assertion", meaning{inBody: secret, ifGenerated: true, whole: true}},
})

// compound is the meaning of names such as X-Registry-Auth and db_pass, but also skipAuth and boarding_pass.
var compound = meaning{inHead: secret, inBody: guess, ifGenerated: true}

func indexEndings(groups []ending) (index [26][26][]ending) {
	for _, group := range groups {
		for text := range strings.FieldsSeq(group.text) {
			list := &index[text[len(text)-2]-'a'][text[len(text)-1]-'a']
			*list = append(*list, ending{text, group.meaning})
		}
	}
	return index
}

// NamesSecret reports whether a member or parameter of this name holds a secret in any API.
func NamesSecret(name string) bool {
	m := meaningOf([]byte(name))
	return m.inHead >= secret && !m.ifGenerated
}

// NamesPlainSecret is NamesSecret for passwords, tokens and keys alone. A session's identifier or a
// signature is masked in a header, but elsewhere it is as often the name of a resource.
func NamesPlainSecret(name string) bool {
	m := meaningOf([]byte(name))
	return m.inBody >= secret && !m.ifGenerated
}

func meaningOf(name []byte) meaning {
	name = withoutNumber(name)
	if len(name) < 3 || !isLetter(name[len(name)-2]) {
		return meaning{}
	}
	for _, e := range endings[lower(name[len(name)-2])-'a'][lower(name[len(name)-1])-'a'] {
		rest, fits := cutEnding(name, e.text)
		switch {
		case !fits:
		case !e.whole || len(bytes.Trim(rest, "xX-_.$")) == 0:
			return e.meaning
		case (e.text == "auth" || e.text == "pass") && beginsWord(name, len(rest)):
			return compound
		}
	}
	return meaning{}
}

// withoutNumber takes off what follows the last word of password2, token[] or X-Api-Key-V2.
func withoutNumber(name []byte) []byte {
	for {
		end := skipBack(name, len(name), func(c byte) bool { return !isLetter(c) })
		isVersion := end > 1 && end < len(name) && isDigit(name[end]) && lower(name[end-1]) == 'v'
		if !isVersion {
			return name[:end]
		}
		name = name[:end-1]
	}
}

// cutEnding compares letters alone, whatever their case.
func cutEnding(name []byte, ending string) (rest []byte, fits bool) {
	end := len(name)
	for i := len(ending) - 1; i >= 0; i-- {
		end = skipBack(name, end, func(c byte) bool { return !isLetter(c) }) - 1
		if end < 0 || lower(name[end]) != ending[i] {
			return nil, false
		}
	}
	return name[:end], true
}

func lower(c byte) byte {
	if isUpper(c) {
		return c + 'a' - 'A'
	}
	return c
}

func beginsWord(name []byte, i int) bool {
	return i == 0 || !isLetter(name[i-1]) || isUpper(name[i]) && isLower(name[i-1])
}

// holdsSecretWord finds names such as password_old and secretValue, which an output should not trust.
func holdsSecretWord(name []byte) bool {
	for i := range name {
		for _, word := range [...]string{"password", "secret"} {
			end := i + len(word)
			if end < len(name) && !isLower(name[end]) && run.SameName(name[i:end], word) && beginsWord(name, i) {
				return true
			}
		}
	}
	return false
}

// isOneOf compares a name with some others, in any letter case.
func isOneOf(name []byte, others ...string) bool {
	return slices.ContainsFunc(others, func(other string) bool { return run.SameName(name, other) })
}

// namesIdentifier is true of id, uuid, pet_id and petId.
func namesIdentifier(name []byte) bool {
	rest, fits := cutEnding(name, "id")
	return fits && (beginsWord(name, len(rest)) || isOneOf(name, "uid", "uuid", "guid"))
}

func isDeclared(schemes []Scheme, in string, name []byte) bool {
	for _, s := range schemes {
		if run.SameName(name, s.Key) && s.In == in && (in == "header" || string(name) == s.Key) {
			return true
		}
	}
	return false
}

// authSchemes are the usual words before a credential.
var authSchemes = strings.Fields(
	"Bearer Basic Token Digest ApiKey Api-Key Key Negotiate NTLM OAuth DPoP JWT Bot Hawk SSWS AWS4-HMAC-SHA256")

// afterAuthScheme returns where the secret begins in the value of an Authorization header. A first
// word that is not a usual one could be part of the secret, unless all the rest is one token.
func afterAuthScheme(value []byte) int {
	word, rest, found := bytes.Cut(value, []byte(" "))
	if !found {
		return 0
	}
	rest = bytes.TrimLeft(rest, " ")
	isCustom := isSingleWord(word) && (looksGenerated(rest) || isMask(rest))
	if !isCustom && !isOneOf(word, authSchemes...) {
		return 0
	}
	return len(value) - len(rest)
}
