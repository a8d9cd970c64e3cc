package facts

import (
	"github.com/rejudge/rejudge/capture/httptext"
	"github.com/rejudge/rejudge/capture/run"
)

// endpointProbe gives findings what they are grouped and sampled by.
func endpointProbe(*setting) ([]column, func(*subject)) {
	var foldedPath string
	var size int64
	columns := []column{
		text("folded_path", "For a request that fits no operation, the template that it fits, else its path with {id}.", &foldedPath),
		integer("request_size", "The bytes of the request's target and body, by which the simplest is chosen.", &size),
	}
	return columns, func(s *subject) {
		size = int64(len(s.Target)) + max(int64(len(s.Request.Body)), s.Request.FullLength)
		switch {
		case s.name != "":
			foldedPath = ""
		case s.route.Path != nil:
			// Only the method is undeclared, so the document says where the identifiers are.
			foldedPath = s.route.Path.Template
		default:
			foldedPath = httptext.FoldPath(readable(s.path))
		}
	}
}

// messageProbe reads what a server error says.
func messageProbe(setting *setting) ([]column, func(*subject)) {
	var (
		said       string
		key, words int64
		generic    truth
	)
	columns := []column{
		text("message_draft", "For a 5xx, its message going by this exchange alone; see the query messages.", &said),
		integer("message_words", "How many words that has.", &words),
		integer("message_key", "A hash of the message before echoed input is taken out.", &key),
		flag("message_generic", "Whether the draft would fit any failure.", &generic),
	}
	return columns, func(s *subject) {
		said, key, words, generic = "", 0, 0, unknown
		// A reply that broke off has only a part of its message.
		if s.Status/100 != 5 || s.Outcome != run.Answered {
			return
		}
		var template string
		if s.operation != nil {
			template = s.operation.Template
		}
		x := s.Exchange
		if s.quoter != nil {
			// A message is taken apart into words, in which a secret could no longer be found.
			x = s.quoter.Exchange(x)
		}
		m := setting.vocabulary.Read(x, template)
		said, generic = m.Text, known(m.Generic)
		key, words = int64(m.Key), int64(m.Words)
	}
}
