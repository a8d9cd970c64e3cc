package mask

import (
	"bytes"
	"math/bits"
	"slices"
	"strings"

	"github.com/rejudge/rejudge/capture/run"
)

// role is what a name says about its value.
type role uint8

const (
	ordinary role = iota
	// doubtful names hold a secret in some APIs and everyday data in others.
	doubtful
	// secret values are masked and say nothing about who called.
	secret
	// credential values are masked and tell one caller from another.
	credential
	// declared credentials are those of the document's schemes.
	declared
)

// endings give a name its role by how it ends, once case and punctuation are gone. The first that
// fits decides. One that is whole must be all of the name, apart from a leading "x".
var endings = [...]struct {
	text  string
	role  role
	whole bool
}{
	{"postmantoken", ordinary, false}, {"pagetoken", ordinary, false}, {"nexttoken", ordinary, false}, {"continuationtoken", ordinary, false},
	{"paginationtoken", ordinary, false}, {"synctoken", ordinary, false}, {"idempotencytoken", ordinary, false},
	{"srftoken", secret, false}, {"refreshtoken", secret, false}, {"token", credential, false},
	{"proxyauthorization", secret, false}, {"authorization", credential, false}, {"authentication", credential, true},
	{"apikey", credential, false}, {"accesskey", credential, false}, {"authkey", credential, false}, {"appkey", credential, false},
	{"applicationkey", credential, false}, {"subscriptionkey", credential, false}, {"masterkey", credential, false},
	{"adminkey", credential, false}, {"clientkey", credential, false}, {"sessionkey", credential, false},
	{"functionskey", credential, false}, {"consumerkey", credential, false}, {"userkey", credential, false}, {"servicekey", credential, false},
	{"secretkey", secret, false}, {"privatekey", secret, false}, {"signingkey", secret, false},
	{"encryptionkey", secret, false}, {"licensekey", secret, false}, {"accountkey", secret, false}, {"key", doubtful, true},
	{"secret", secret, false}, {"password", secret, false}, {"passwd", secret, false}, {"passphrase", secret, false},
	{"passcode", secret, false}, {"pwd", secret, false}, {"pass", doubtful, true}, {"otp", secret, false},
	{"passwordconfirmation", secret, false}, {"passwordconfirm", secret, false}, {"passwordhash", secret, false},
	{"signature", secret, false}, {"sig", secret, true}, {"csrf", secret, false}, {"credential", credential, false},
	{"allowcredentials", ordinary, false}, {"credentials", credential, false}, {"jwt", credential, false},
	{"bearer", credential, true}, {"auth", credential, true}, {"sessionid", credential, false}, {"sessid", credential, false},
	{"session", doubtful, true}, {"cookie", secret, false}, {"pin", doubtful, true},
	{"keys", doubtful, true}, {"apikeys", secret, false}, {"tokens", doubtful, false}, {"secrets", secret, false},
	{"passwords", secret, false},
}

// candidates has, for each of a name's last letters, a bit for each ending that it leaves possible.
// Most names leave none.
var candidates = func() (table [tailLetters][32]uint64) {
	for i, e := range endings {
		for back := range table {
			for letter := range table[back] {
				if back >= len(e.text) || int(e.text[len(e.text)-1-back]&31) == letter {
					table[back][letter] |= 1 << i
				}
			}
		}
	}
	return table
}()

const tailLetters = 6

// The endings must fit the bits of a candidate.
const _ = uint(64 - len(endings))

// NamesSecret reports whether a member or parameter of this name holds a secret in any API.
func NamesSecret(name string) bool { return roleOf([]byte(name)) >= secret }

func roleOf(name []byte) role {
	for len(name) > 0 && !isLetter(name[len(name)-1]) {
		// The letter of a version, as in X-Api-Key-V2, goes with its number.
		if n := len(name); n > 2 && isDigit(name[n-1]) && name[n-2]|0x20 == 'v' {
			name = name[:n-1]
		}
		name = name[:len(name)-1]
	}
	left := uint64(1<<len(endings) - 1)
	for i, back := len(name)-1, 0; i >= 0 && back < tailLetters && left != 0; i-- {
		if isLetter(name[i]) {
			left &= candidates[back][name[i]&31]
			back++
		}
	}
	for ; left != 0; left &= left - 1 {
		e := &endings[bits.TrailingZeros64(left)]
		switch rest, fits := cutEnding(name, e.text); {
		case !fits:
		case !e.whole || len(bytes.Trim(rest, "xX-_.$")) == 0:
			return e.role
		case (e.text == "auth" || e.text == "pass") && beginsWord(name, len(rest)):
			if _, ofAuth := cutEnding(rest, "auth"); ofAuth {
				return secret
			}
			// As in X-Registry-Auth and db_pass, but also skipAuth and first_pass.
			return doubtful
		}
	}
	return ordinary
}

// plainlyOrdinary is true of most names that roleOf calls ordinary, and of no others.
func plainlyOrdinary(name []byte) bool {
	if len(name) < 4 {
		return false
	}
	t := name[len(name)-4:]
	return candidates[0][t[3]&31]&candidates[1][t[2]&31]&candidates[2][t[1]&31]&candidates[3][t[0]&31] == 0 &&
		isLetter(t[0]) && isLetter(t[1]) && isLetter(t[2]) && isLetter(t[3])
}

// holdsSecretWord finds names such as new_password_again and secretValue, which an output should not trust.
func holdsSecretWord(name []byte) bool {
	for i := 0; i+len("secret") < len(name); i++ {
		if first := name[i] | 0x20; (first == 'p' || first == 's') && beginsWord(name, i) {
			for _, word := range [...]string{"password", "secret"} {
				if end := i + len(word); end < len(name) && name[end] < 'a' && run.SameName(name[i:end], word) {
					return true
				}
			}
		}
	}
	return false
}

func beginsWord(name []byte, i int) bool {
	return i == 0 || !isLetter(name[i-1]) || name[i] < 'a' && name[i-1] >= 'a'
}

// cutEnding compares letters alone, whatever their case.
func cutEnding(name []byte, ending string) (rest []byte, fits bool) {
	i := len(name) - 1
	for j := len(ending) - 1; j >= 0; i, j = i-1, j-1 {
		for i >= 0 && !isLetter(name[i]) {
			i--
		}
		if i < 0 || name[i]|0x20 != ending[j] {
			return nil, false
		}
	}
	return name[:i+1], true
}

// roleIn is the role of a header or query parameter. A doubtful name needs a value as long as a key.
func roleIn(schemes []Scheme, in string, name, value []byte) role {
	if isDeclared(schemes, in, name) {
		return declared
	}
	r := roleOf(name)
	switch {
	case r != doubtful:
		return r
	case len(value) < minEcho && !isMask(value):
		return ordinary
	case isCompound(name):
		return secret
	}
	return credential
}

// isCompound is true of the doubtful names that are as often everyday ones, such as boarding_pass.
func isCompound(name []byte) bool {
	_, isAuth := cutEnding(name, "auth")
	before, isPass := cutEnding(name, "pass")
	return isAuth || isPass && len(before) > len("X-")
}

func isDeclared(schemes []Scheme, in string, name []byte) bool {
	for i := range schemes {
		if s := &schemes[i]; len(s.Key) == len(name) && s.In == in && (string(name) == s.Key || in == "header" && run.SameName(name, s.Key)) {
			return true
		}
	}
	return false
}

// authSchemes are the words that may stand before a credential. Any other first word could be part
// of the secret.
var authSchemes = strings.Fields("Bearer Basic Token Digest ApiKey Api-Key Key Negotiate NTLM OAuth DPoP JWT Bot Hawk SSWS AWS4-HMAC-SHA256")

func isAuthScheme(word []byte) bool {
	return slices.ContainsFunc(authSchemes, func(s string) bool { return run.SameName(word, s) })
}

// afterAuthScheme returns where the secret begins in a header's value.
func afterAuthScheme(value []byte) int {
	space := bytes.IndexByte(value, ' ')
	if space < 0 || !isAuthScheme(value[:space]) {
		return 0
	}
	return len(value) - len(bytes.TrimLeft(value[space:], " "))
}
