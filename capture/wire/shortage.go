package wire

import (
	"errors"
	"net"
	"os"
	"strings"
)

// ShortageError says that this process or its machine ran out of something that a connection needs.
// It says nothing about the target.
type ShortageError struct {
	// Of is what ran out, such as "file descriptors".
	Of string
}

func (e *ShortageError) Error() string { return "the recording machine ran out of " + e.Of }

// OwnFailure marks the error as no fault of the user's input.
func (*ShortageError) OwnFailure() {}

// AsShortage returns the shortage that a network error comes from, or nil if it has another cause.
func AsShortage(err error) *ShortageError {
	if err == nil {
		return nil
	}
	// The resolver keeps only the text of the error that stopped it.
	lookup, inLookup := errors.AsType[*net.DNSError](err)
	if inLookup && lookup.IsNotFound {
		// The C library says "no such host" when it cannot open its files, so this tries to open one too.
		err = tryDescriptor()
	}
	for errno, of := range shortages {
		if errors.Is(err, errno) || inLookup && strings.HasSuffix(lookup.Err, errno.Error()) {
			return &ShortageError{Of: of}
		}
	}
	return nil
}

func tryDescriptor() error {
	file, err := os.Open(os.DevNull)
	if err != nil {
		return err
	}
	return file.Close()
}
