package schema

import (
	"bytes"
	"cmp"
	"errors"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/rejudge/rejudge/analyse/internal/tree"
)

// library validates the few schemas that lead to a keyword which the streaming validator lacks.
type library struct {
	owner *Compiler

	mu       sync.Mutex
	compiler *jsonschema.Compiler
	compiled map[*Schema]*jsonschema.Schema
	steps    int
	matcher  Validator
}

// maxLibrarySteps is how many subschemas the library may apply to one body.
const maxLibrarySteps = 1_000_000

func (c *Compiler) leaveToLibrary(s *Schema) {
	if c.library == nil {
		c.library = &library{owner: c, compiled: map[*Schema]*jsonschema.Schema{}}
	}
	s.foreign, s.library = true, c.library
}

// address gives a file the absolute URL that the library needs, with room above it for "..".
func address(f *tree.File) string {
	if tree.IsURL(f.Name) {
		return f.Name
	}
	folder := url.URL{Scheme: "document", Host: "files", Path: strings.Repeat("/_", 16) + "/"}
	return folder.ResolveReference(&url.URL{Path: f.Name}).String()
}

func (l *library) start() {
	c := jsonschema.NewCompiler()
	if l.owner.dialect != Draft2020 {
		c.DefaultDraft(jsonschema.Draft4)
	}
	c.UseLoader(jsonschema.SchemeURLLoader{}) // It reads nothing but the files added below.
	c.UseRegexpEngine(func(text string) (jsonschema.Regexp, error) {
		p := compilePattern(text)
		if p.flaw != "" {
			return nil, errors.New(p.flaw)
		}
		return libraryPattern{l, p, text}, nil
	})
	c.AssertVocabs()
	c.RegisterVocabulary(&jsonschema.Vocabulary{
		URL:     "urn:rejudge:steps",
		Compile: func(*jsonschema.CompilerContext, map[string]any) (jsonschema.SchemaExt, error) { return l, nil },
	})
	for _, f := range l.owner.files.All {
		_ = c.AddResource(address(f), f.Root.Value()) // A file that is refused fails the schemas that need it.
	}
	l.compiler = c
}

// outOfSteps unwinds the library, which has no other way to be stopped.
type outOfSteps struct{}

// Validate is called by the library for each subschema that it applies.
func (l *library) Validate(*jsonschema.ValidatorContext, any) {
	if l.steps++; l.steps > maxLibrarySteps {
		panic(outOfSteps{})
	}
}

func (l *library) schema(s *Schema) *jsonschema.Schema {
	compiled, done := l.compiled[s]
	if !done && s.source.File != nil {
		if l.compiler == nil {
			l.start()
		}
		compiled, _ = l.compiler.Compile(address(s.source.File) + (&url.URL{Fragment: s.source.Pointer()}).String())
		l.compiled[s] = compiled
	}
	return compiled
}

func (l *library) validate(s *Schema, body []byte, d Direction, masked bool) (r Result) {
	l.mu.Lock()
	defer l.mu.Unlock()
	defer func() {
		if p := recover(); p == (outOfSteps{}) {
			r = Result{Verdict: Unusable, Reason: tooMuchWork}
		} else if p != nil {
			panic(p)
		}
	}()
	l.steps, l.matcher.gaveUp = 0, ""
	compiled := l.schema(s)
	value, err := jsonschema.UnmarshalJSON(bytes.NewReader(body))
	if compiled == nil || err != nil {
		return Result{Verdict: Unusable, Reason: "the schema uses a dynamic reference or a meta-schema, and does not compile"}
	}
	var failure *jsonschema.ValidationError
	if errors.As(compiled.Validate(value), &failure) {
		r.Violations = l.violations(nil, failure, d)
	}
	switch {
	case l.matcher.gaveUp != "":
		return Result{Verdict: Unusable, Reason: l.matcher.gaveUp}
	case masked:
		return Result{Verdict: KeyHidden}
	case len(r.Violations) == 0:
		return Result{Verdict: Valid, Doubtful: d == Request}
	}
	for i := range r.Violations {
		r.Violations[i].in = s
	}
	// The library walks maps, so its order changes from run to run.
	slices.SortFunc(r.Violations, func(a, b Violation) int { return cmp.Compare(a.String(), b.String()) })
	return Result{Verdict: Invalid, Violations: r.Violations[:min(len(r.Violations), MaxViolations)]}
}

func (l *library) violations(list []Violation, e *jsonschema.ValidationError, d Direction) []Violation {
	for _, cause := range e.Causes {
		list = l.violations(list, cause, d)
	}
	if len(e.Causes) > 0 {
		return list
	}
	var pointer string
	for _, step := range e.InstanceLocation {
		pointer += "/" + tree.Escape(step)
	}
	switch k := e.ErrorKind.(type) {
	case *kind.Required:
		for _, name := range k.Missing {
			if !l.excused(name, d) {
				list = append(list, missingMember(pointer, "required", name))
			}
		}
		return list
	case *kind.AdditionalProperties:
		slices.Sort(k.Properties)
	}
	words := e.ErrorKind.LocalizedString(message.NewPrinter(language.English))
	return append(list, Violation{
		Pointer:  pointer,
		Keyword:  strings.Join(e.ErrorKind.KeywordPath(), "/"),
		Expected: "a value that fits the schema",
		Found:    "one that does not (" + excerpt([]byte(words)) + ")",
	})
}

// excused errs towards silence: the library knows nothing of readOnly and writeOnly, so a name
// that travels only the other way in any schema is never demanded.
func (l *library) excused(name string, d Direction) bool {
	for _, s := range l.owner.schemas {
		if only := s.oneWay[name]; only != 0 && only != d {
			return true
		}
	}
	return false
}

// libraryPattern gives the library our reading of patterns.
type libraryPattern struct {
	library *library
	pattern *pattern
	text    string
}

func (p libraryPattern) String() string { return p.text }

func (p libraryPattern) MatchString(s string) bool {
	return p.library.matcher.matches(p.pattern, []byte(s), true)
}
