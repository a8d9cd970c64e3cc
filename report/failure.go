package report

// Failure is a reason for a run to fail that lies in no single exchange, so it is no finding.
type Failure struct {
	ID    string `json:"id"`
	Title string `json:"title"`
	// Text is one or two whole sentences, masked for sharing.
	Text string `json:"text"`
	// Operation is empty if the failure is about no operation of this run.
	Operation OperationName `json:"operation"`
}

// Fail adds a failure, and decides the verdict again.
func (r *Report) Fail(f Failure) {
	r.Failures = append(r.Failures, f)
	r.decide()
}

func (f Failure) kind() Kind { return Kind{Ref{ID: f.ID, Label: f.ID}, Error, f.Title} }
