package record

import "github.com/rejudge/rejudge/capture/run"

// AmendSource changes what the run says of its source, on the disk at once. Nothing that it adds is masked.
// If the run cannot be written, Failed is closed and Close says why.
func (r *Recorder) AmendSource(change func(*run.Source)) {
	_ = r.writer.Amend(func(m *run.Manifest) { change(&m.Source) })
}

// Attach stores evidence that is not traffic, such as code coverage. It is not masked.
func (r *Recorder) Attach(name string, data []byte) error { return r.writer.Attach(name, data) }
