package queries

func errorBucketsView() View {
	const doc = "A row for each whole reply of 500 or more, with its group under two criteria for unique " +
		"server errors. The query error-groups adds the third."
	return View{"error_buckets", doc, []Column{
		{"run", "VARCHAR", "The run."},
		{"seq", "BIGINT", "The exchange."},
		{"restgym_group", "BIGINT", "The lowest seq in its bucket by RESTgym's similarity; " +
			"NULL if RESTgym would fail on the run."},
		{"aratrl_group", "BIGINT", "The lowest seq that has its key by ARAT-RL's script; " +
			"NULL if the script would not see it."},
		{"bodies_recorded", "BOOLEAN", "Whether the run has the body of every server error. " +
			"If not, its groups are NULL."},
	}}
}

func (v *Views) errorBuckets() string {
	numbered := scan(v.Runs, func(r Run) []string { return []string{r.ErrorBuckets} }, "*")
	return with("numbered", numbered, file("views/error_buckets.sql"))
}
