package message

import (
	"html"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rejudge/rejudge/capture/httptext"
	"github.com/rejudge/rejudge/capture/mask"
)

type word struct {
	text string
	// joint is the sign that ties it to the word before, as in java.lang or Foo.java:10, and 0 if none does.
	joint  byte
	isCode bool
}

// spell writes words out, with no punctuation but their joints: an echo that is empty leaves other quotes and brackets
// behind than one that is taken out.
func spell(words []word) string {
	var text []byte
	for i, w := range words {
		if i > 0 {
			text = append(text, max(w.joint, ' '))
		}
		text = append(text, w.text...)
	}
	return string(text)
}

// split breaks an unescaped text into words, leaving out those that vary from one occurrence of an error to the next:
// any with a digit, random ones, masks, and the names in a date. A line of source, as in Foo.java:10, stays.
func split(text string) (words []word) {
	text = withoutMasks(text)
	// named is where the latest names of days and months begin, and keptEnd where the last word that was kept ends.
	named, keptEnd := 0, -2
	afterNumber := false
	for at := 0; at < len(text); {
		end := at + wordLength(text[at:])
		if end == at {
			_, size := utf8.DecodeRuneInString(text[at:])
			at += size
			continue
		}
		w := word{text: strings.Trim(text[at:end], "-_")}
		if at == keptEnd+1 && strings.IndexByte("./:'", text[keptEnd]) >= 0 {
			w.joint = text[keptEnd]
		}
		isLine := w.joint == ':' && isSourceFile(words[len(words)-1])
		switch {
		case w.text == "":
		case strings.ContainsAny(w.text, "0123456789") && !isLine:
			words, afterNumber = words[:named], true
		case isRandom(w.text):
		case !isDateName(w.text):
			words, afterNumber = append(words, w), false
			named, keptEnd = len(words), end
		case !afterNumber:
			words = append(words, w)
		}
		at = end
	}
	return words
}

// isRandom reports whether a word looks drawn at random though it has no digit: it is long and hexadecimal, or changes
// case more often than a name in camel case does.
func isRandom(word string) bool {
	const shortestHex, shortestMixed = 8, 10
	if len(word) >= shortestHex && strings.Trim(word, "abcdefABCDEF-") == "" {
		return true
	}
	capitals, rises := 0, 0
	afterSmall := false
	for _, c := range word {
		if unicode.IsUpper(c) {
			capitals++
			if afterSmall {
				rises++
			}
		}
		afterSmall = unicode.IsLower(c)
	}
	return len(word) >= shortestMixed && capitals*10 >= len(word)*3 && rises*8 >= len(word)
}

func withoutMasks(text string) string {
	var plain strings.Builder
	for rest := []byte(text); ; {
		start, end := mask.Find(rest)
		if start < 0 {
			return plain.String() + string(rest)
		}
		plain.Write(rest[:start])
		// A digit makes the whole word around the mask one that varies.
		plain.WriteByte('0')
		rest = rest[end:]
	}
}

func isInWord(c rune) bool { return c == '-' || c == '_' || unicode.IsLetter(c) || unicode.IsDigit(c) }

// wordLength also ends a word where a script without spaces meets another, so that the id in 订单123不存在 does not take
// the whole sentence with it.
func wordLength(text string) int {
	first, _ := utf8.DecodeRuneInString(text)
	unspaced := isUnspaced(first)
	for i, c := range text {
		if !isInWord(c) || isUnspaced(c) != unspaced {
			return i
		}
	}
	return len(text)
}

// isUnspaced reports whether a letter is of a script that puts no space between a value and the word after it.
func isUnspaced(c rune) bool {
	return c > unicode.MaxLatin1 && unicode.In(c, unspacedScripts...)
}

// unspacedScripts has the modifier letters for the sake of ー, which belongs to no one script.
var unspacedScripts = []*unicode.RangeTable{
	unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lm,
}

var sourceExtensions = set("java kt scala go py js mjs cjs ts rb rs cs php ex")

// isSourceFile takes the last word of a file's name.
func isSourceFile(last word) bool { return sourceExtensions[last.text] }

func isDateName(word string) bool {
	switch word {
	case "Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun", "AM", "PM",
		"Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday",
		"Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec",
		"January", "February", "March", "April", "June", "July", "August",
		"September", "October", "November", "December":
		return true
	}
	return false
}

// unescape undoes the ways in which a server quotes its input, so that an echo has the words that were sent.
func unescape(text string) string {
	text = html.UnescapeString(httptext.Decoded(text))
	var plain []byte
	for {
		at := strings.IndexByte(text, '\\')
		if at < 0 && plain == nil {
			return text
		} else if at < 0 {
			return string(plain) + text
		}
		c, _, rest, err := strconv.UnquoteChar(text[at:], '"')
		if err != nil {
			c, rest = '\\', text[at+1:]
		}
		plain, text = utf8.AppendRune(append(plain, text[:at]...), c), rest
	}
}
