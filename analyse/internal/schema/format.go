package schema

import (
	"encoding/base64"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// format is a check on the values of one type, made on requests alone.
type format struct {
	words string
	on    Type
	// fits is nil for a format that rejudge does not know.
	fits func(text []byte) bool
	// loose marks a name that documents use in several senses, so a misfit is only doubtful.
	loose bool
}

func formatNamed(name string) *format {
	f := &format{words: "the format " + name, on: String}
	switch name {
	case "", "float", "double", "password", "binary", "string":
		return nil
	case "int32":
		f.on, f.fits = Number, between("-2147483648", "2147483647")
	case "int64":
		f.on, f.fits = Number, between("-9223372036854775808", "9223372036854775807")
	case "uint32":
		f.on, f.fits, f.loose = Number, between("0", "4294967295"), true
	case "uint64":
		f.on, f.fits, f.loose = Number, between("0", "18446744073709551615"), true
	case "byte":
		f.fits, f.loose = isBase64, true
	case "date", "date-time", "uuid", "email", "ipv4", "ipv6":
		f.fits = libraryFormat(name)
	case "time", "duration", "hostname", "uri", "uri-reference", "iri", "iri-reference", "json-pointer":
		f.fits, f.loose = libraryFormat(name), true
	default:
		f.on = Any
	}
	return f
}

func (v *Validator) fitsFormat(f *format, t Type, text []byte) bool {
	if f.on&t == 0 || f.fits != nil && f.fits(text) {
		return true
	}
	v.marks.doubtful = true
	return f.fits == nil || f.loose
}

func between(least, most string) func([]byte) bool {
	low, high := parseDecimal([]byte(least)), parseDecimal([]byte(most))
	return func(text []byte) bool {
		d := parseDecimal(text)
		return d.compare(low) >= 0 && d.compare(high) <= 0
	}
}

func isBase64(text []byte) bool {
	_, err := base64.StdEncoding.AppendDecode(nil, text)
	return err == nil
}

// libraryFormat borrows one of the library's checks, which it hands out only on a compiled schema.
func libraryFormat(name string) func([]byte) bool {
	check := sync.OnceValue(func() *jsonschema.Format {
		c := jsonschema.NewCompiler()
		c.AssertFormat()
		_ = c.AddResource("urn:format", map[string]any{"format": name}) // A new compiler has no clash.
		return c.MustCompile("urn:format").Format
	})
	return func(text []byte) bool { return check().Validate(string(text)) == nil }
}
