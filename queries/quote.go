package queries

import (
	"path/filepath"
	"strings"
)

// Literal writes text as an SQL string.
func Literal(text string) string {
	return "'" + strings.ReplaceAll(storable(text), "'", "''") + "'"
}

func storable(text string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(text, "?"), "\x00", "?")
}

// List writes texts as an SQL list.
func List(texts []string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = Literal(text)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

func identifier(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

var globEscapes = strings.NewReplacer("[", "[[]", "*", "[*]", "?", "[?]")

func glob(path string) string { return globEscapes.Replace(absolute(path)) }

// absolute keeps DuckDB from reading a leading ~ or s3: in a relative path as anything else.
func absolute(path string) string {
	if full, err := filepath.Abs(path); err == nil {
		return full
	}
	return path
}
