package report

// Breaking is a change to the document that takes something away from recorded calls that succeeded.
type Breaking struct {
	// Operation, Method and Path are the old document's. They are empty for a change to the base path.
	Operation OperationName `json:"operation,omitempty"`
	Method    string        `json:"method,omitempty"`
	Path      string        `json:"path,omitempty"`
	// Change is a sentence.
	Change string `json:"change"`
	Calls  int64  `json:"calls"`
}
