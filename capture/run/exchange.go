// Package run holds the exchange type and the store: a folder with a manifest, the document and
// Parquet segments. docs/run-format.md describes the files.
package run

import "time"

// Exchange is one request and what came of it. It is the one type that joins every source to the
// store. The zero value of each field means that the source does not say.
type Exchange struct {
	// Seq is the position in the run, from 1. The store assigns it.
	Seq int64
	// SentAt is when the request began to go out. The store keeps microseconds.
	SentAt time.Time
	// Elapsed runs from SentAt to the end of the reply, or to the failure. It counts only if Timed.
	Elapsed time.Duration
	Timed   bool

	// Method, Origin and Target are exactly as sent and need not be valid UTF-8. Origin is
	// scheme://host[:port]; Target is the path and query, still percent-encoded.
	Method   string
	Origin   string
	Target   string
	Protocol string
	Request  Message

	Outcome Outcome
	// Status is 0 when no status line came.
	Status     int
	StatusText string
	// Ending says why an exchange was not answered; Reason is the same in the source's words.
	Ending   Ending
	Reason   string
	TimedOut Wait
	Reply    Message

	// Caller is Anonymous, a label numbered in order of first sight, or empty when the recording
	// cannot show who called.
	Caller string

	// SourceID is the recording tool's own identifier for the exchange.
	SourceID string
	// SourceFile is the file that the exchange came from, in a run of many recordings, such as a test
	// suite's cassettes. Exchanges of different files are never part of one sequence.
	SourceFile string
	// Operation is the name of the operation that the tool built the request for.
	Operation string
	Intent    Intent
	// Mutation, Series and Labels are JSON objects, described in docs/run-format.md.
	Mutation string
	Series   string
	Labels   string
}

// URL joins the origin and the target.
func (x *Exchange) URL() string { return x.Origin + x.Target }

// Succeeded reports whether the reply has a status of 2xx.
func (x *Exchange) Succeeded() bool { return x.Status/100 == 2 }

// Message is the headers and body of a request or a reply.
type Message struct {
	Headers      Headers
	HeadersState State
	Body         []byte
	BodyState    State
	// FullLength is the true length of a body that is Cut or NotRecorded, when it is known.
	FullLength int64
	Trailers   Headers
}

// State says how faithfully a header list or a body was recorded.
type State string

// The states. A Whole body of no bytes is empty; a NotRecorded one is unknown.
const (
	NotRecorded State = ""
	Whole       State = "whole"
	// Decoded is a complete body with its Content-Encoding removed. The headers still name it.
	Decoded State = "decoded"
	// Cut is the first part of a body, or a header list from which the source drops some.
	Cut State = "cut"
	// Lossy is a body that the source rebuilt or damaged: it resembles the bytes on the wire.
	Lossy State = "lossy"
)

// Complete reports whether nothing is missing or altered.
func (s State) Complete() bool { return s == Whole || s == Decoded }

// Outcome is how an exchange ended.
type Outcome string

// The outcomes.
const (
	// Answered means that a whole reply came, whether or not the source recorded all of it.
	Answered Outcome = "answered"
	// Malformed means that something came, but it broke off, could not be decoded or was not HTTP.
	Malformed Outcome = "malformed"
	// Failed means that nothing came.
	Failed Outcome = "failed"
)

// Ending is the cause of a Malformed or Failed outcome.
type Ending string

// The endings. An exchange that timed out has a Wait instead.
const (
	Refused      Ending = "refused"
	Reset        Ending = "reset"
	Closed       Ending = "closed"
	Unreachable  Ending = "unreachable"
	Abandoned    Ending = "abandoned" // by the client, while it waited for the reply
	CaptureEnded Ending = "captureEnded"
	BrokeOff     Ending = "brokeOff"
	Undecodable  Ending = "undecodable"
	NotHTTP      Ending = "notHttp"
	FramingLost  Ending = "framingLost"
)

// Wait is what a client was waiting for when it timed out.
type Wait string

// The waits.
const (
	ForReply      Wait = "reply"
	ForConnection Wait = "connection"
)

// Intent is what the tool expected of its request.
type Intent string

// The intents, as RESTest names them.
const (
	Acceptable      Intent = "acceptable"
	RefusalExpected Intent = "refusalExpected"
	Pushing         Intent = "pushing"
	UnknownIntent   Intent = "unknown"
)

// Anonymous is the Caller of a request known to have carried no credentials.
const Anonymous = "anonymous"

// Mask begins the text that stands in for a credential. Ours go on with a dot and a number;
// RESTest writes the same word, so one test finds both.
const Mask = "REDACTED-AUTH"

// MaxBody is how many bytes of one body are kept by default, after decoding.
const MaxBody = 16 << 20
