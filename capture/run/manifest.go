package run

import "time"

// Format is the version of the run format that this release writes, and the newest that it reads.
const Format = 2

// Manifest is a run's manifest.json.
type Manifest struct {
	Format int `json:"format"`
	// Labels hold "api", "tool", "seed", "repetition" and whatever else the user gave.
	Labels map[string]string `json:"labels"`
	Source Source            `json:"source"`
	// SourceHashes has a SHA-256 for each recording that gave the run exchanges. It is kept out of
	// Source so that a run's hash does not depend on a recording's line ends.
	SourceHashes []string `json:"sourceSha256,omitempty"`
	// Imported stands in the older runs that have no SourceHashes. It is read, and no longer written.
	Imported  Stamp     `json:"imported,omitzero"`
	StartedAt time.Time `json:"startedAt,omitzero"`
	EndedAt   time.Time `json:"endedAt,omitzero"`
	// CutShort is true unless the recording came to an orderly end.
	CutShort bool `json:"cutShort"`
	// Journal is true while further exchanges may follow the segments, under journal/.
	Journal bool `json:"journal,omitempty"`
	// BasePath is the user's override, if one was given when the run was made.
	BasePath *string `json:"basePath,omitempty"`
	// Document lists the files under document/, the root first.
	Document []File    `json:"document"`
	Segments []Segment `json:"segments"`
	// Attachments lists the files under attachments/: evidence that is not traffic.
	Attachments []File `json:"attachments,omitempty"`
}

func (m *Manifest) rows() (n int64) {
	for _, s := range m.Segments {
		n += s.Rows
	}
	return n
}

// Stamp is the size of the files that a run was imported from. It is zero if that is unknown.
type Stamp struct {
	Bytes int64 `json:"bytes"`
}

// Source says where a run's exchanges came from and what that source cannot show.
type Source struct {
	// Format is "capture", "replay" or an importer's name.
	Format string `json:"format"`
	// Files are the base names of the imported files.
	Files []string `json:"files,omitempty"`
	// Creator is the recording program, as it names itself.
	Creator string `json:"creator,omitempty"`
	// Command is the tool's command line, masked.
	Command string `json:"command,omitempty"`
	// ToolRun is set if a capture ran that command.
	ToolRun ToolRun `json:"toolRun,omitzero"`
	// Browser marks a recording that may hold traffic to origins other than the API's.
	Browser bool `json:"browser,omitempty"`
	// ClockStep is the finest difference that the times can show; 0 means that there are no times.
	ClockStep time.Duration `json:"clockStepNanos"`
	// Credentials says what became of them.
	Credentials Credentials `json:"credentials"`
	// SecretsKept marks a run that was not masked, whose Credentials say what its source did to them.
	SecretsKept bool `json:"secretsKept,omitempty"`
	// ManyFiles marks a run of separate recordings, which each exchange's SourceFile tells apart.
	ManyFiles bool `json:"manyFiles,omitempty"`
	// RedirectsHidden marks a client that follows redirects and records one hop of them.
	RedirectsHidden bool `json:"redirectsHidden,omitempty"`
	// RepeatsDropped marks a source that keeps one value of a repeated reply header.
	RepeatsDropped bool `json:"repeatsDropped,omitempty"`
	// HeadersDropped names headers that the source leaves out of lists that are otherwise whole.
	HeadersDropped []string `json:"headersDropped,omitempty"`
	// QueriesDropped marks a source that may give a target without its query.
	QueriesDropped bool `json:"queriesDropped,omitempty"`
	// Incomplete marks a source known to leave some exchanges out.
	Incomplete bool `json:"incomplete,omitempty"`
	// Excerpt marks a choice from a longer run, in which neighbours may have had others between them.
	Excerpt bool `json:"excerpt,omitempty"`
	// Gaps are sentences on what the source cannot show.
	Gaps []string `json:"gaps,omitempty"`
	// Skipped counts the source's entries that could not be used.
	Skipped int64 `json:"skipped,omitempty"`
}

// Credentials is the state of the credentials in a run.
type Credentials string

// The states of credentials.
const (
	// CredentialsMasked means that each distinct credential became a label of its own.
	CredentialsMasked Credentials = "masked"
	// CredentialsKept means that the user asked for them to be stored as sent.
	CredentialsKept Credentials = "kept"
	// CredentialsAlike means that the source replaced them all with the same text.
	CredentialsAlike Credentials = "alike"
	// CredentialsRemoved means that the source may have dropped them, so their absence shows nothing.
	CredentialsRemoved Credentials = "removed"
)

// File is one file of a run, by its slash-separated path below its folder.
type File struct {
	Name   string `json:"name"`
	Size   int64  `json:"size"`
	SHA256 string `json:"sha256"`
}

// Segment is one Parquet file, holding the exchanges from FirstSeq on.
type Segment struct {
	File
	FirstSeq int64 `json:"firstSeq"`
	Rows     int64 `json:"rows"`
}

// Document is an OpenAPI document as given, with every file that it refers to. Names are
// slash-separated and stay inside the document's folder.
type Document struct {
	Root  string
	Files map[string][]byte
}
