package queries

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// Error is a flaw in a user's SQL. Line counts from 1, and is 0 when DuckDB does not say.
type Error struct {
	Line    int
	Message string
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return e.Message
	}
	return fmt.Sprintf("line %d: %s", e.Line, e.Message)
}

var linePointer = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\s*\nLINE (\d+):(?s:.*)`) })

// placed turns DuckDB's error on SQL that began on the first line of its statement into an Error.
func placed(err error) *Error {
	e := &Error{Message: err.Error()}
	if match := linePointer().FindStringSubmatch(e.Message); match != nil {
		e.Line, _ = strconv.Atoi(match[1])
		e.Message = strings.TrimSuffix(e.Message, match[0])
	}
	// DuckDB knows only the views that a statement names, so it would suggest a system table.
	if cause, _, _ := strings.Cut(e.Message, "\n"); strings.HasPrefix(cause, "Catalog Error: Table with name") {
		e.Message = cause + " `rejudge query --schema` lists the views."
	}
	return e
}

// Placed gives an error from running a user's statement the line that it is about.
func Placed(err error) error {
	if err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	return placed(advised(err))
}

// ownError is a failure of SQL that we wrote, which no input should cause.
type ownError struct{ error }

func (ownError) OwnFailure()     {}
func (e ownError) Unwrap() error { return e.error }

// Own marks an error from SQL of our own as rejudge's failure and not the user's.
func Own(err error) error {
	if err == nil {
		return nil
	}
	return ownError{advised(err)}
}

// advised puts our own advice in the place of DuckDB's, whose settings are locked.
func advised(err error) error {
	if cause, _, _ := strings.Cut(err.Error(), "\n"); strings.Contains(cause, "Out of Memory") {
		return fmt.Errorf("%s; allow more with --memory", cause)
	}
	return err
}
