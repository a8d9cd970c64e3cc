package wire

import (
	"errors"
	"io"
	"net"
	"syscall"

	"github.com/rejudge/rejudge/capture/run"
)

// Failure is why a reply did not come, or did not come whole.
type Failure struct {
	Ending   run.Ending
	TimedOut run.Wait
	Reason   string
	// Shortage is set if the failure is the recording machine's own.
	Shortage *ShortageError
}

// Fill records in x that nothing came.
func (f Failure) Fill(x *run.Exchange) {
	x.Outcome, x.Ending, x.TimedOut, x.Reason = run.Failed, f.Ending, f.TimedOut, f.Reason
}

// FillPartial records in x that a reply began and did not end.
func (f Failure) FillPartial(x *run.Exchange) {
	f.Fill(x)
	x.Outcome = run.Malformed
	if f.Ending == run.Closed || f.Ending == run.Reset {
		x.Ending = run.BrokeOff
	}
}

// Abandoned is the failure of a client that gave up.
func Abandoned() Failure {
	return Failure{Ending: run.Abandoned, Reason: "the client stopped waiting"}
}

// DialFailure explains an error from connecting, the TLS handshake included.
// If that is a shortage, the target has seen nothing, and no exchange should be stored.
func DialFailure(err error) Failure {
	switch {
	case AsShortage(err) != nil, errors.Is(err, ErrReset):
		return ReadFailure(err)
	case errors.Is(err, errRefused):
		return Failure{Ending: run.Refused, Reason: "the target refused the connection"}
	case isTimeout(err):
		return Failure{TimedOut: run.ForConnection, Reason: "timed out connecting to the target"}
	default:
		return Failure{Ending: run.Unreachable, Reason: err.Error()}
	}
}

// ReadFailure explains an error from an open connection.
func ReadFailure(err error) Failure {
	if shortage := AsShortage(err); shortage != nil {
		return Failure{Ending: run.CaptureEnded, Reason: shortage.Error(), Shortage: shortage}
	}
	switch {
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, syscall.EPIPE):
		return Failure{Ending: run.Closed, Reason: "the target closed the connection"}
	case errors.Is(err, ErrReset):
		return Failure{Ending: run.Reset, Reason: "the target reset the connection"}
	case errors.Is(err, errTimedOut): // the system gave up on the peer; no client's wait ran out
		return Failure{Ending: run.Unreachable, Reason: "the target stopped acknowledging packets"}
	case isTimeout(err):
		return Failure{TimedOut: run.ForReply, Reason: "timed out waiting for the reply"}
	default:
		return Failure{Ending: run.Reset, Reason: err.Error()}
	}
}

func isTimeout(err error) bool {
	failure, ok := errors.AsType[net.Error](err)
	return ok && failure.Timeout()
}
