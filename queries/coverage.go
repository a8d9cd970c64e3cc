package queries

func coverageView() View {
	const doc = "A row for each thing that a run's document declares, " +
		"and for each that its traffic has and the document lacks."
	return View{"coverage", doc, []Column{
		{"run", "VARCHAR", "The run."},
		{"operation", "VARCHAR", "The operation's name; NULL for a path, " +
			"and for an operation that the document lacks."},
		{"method", "VARCHAR", "Its method."},
		{"template", "VARCHAR", "Its path template, or the folded path of one that the document lacks."},
		{"kind", "VARCHAR", "path, operation, parameter, parameterValue, requestType, requestMember, " +
			"requestAlternative, status, statusClass, replyType, replyMember, replyAlternative or replyHeader."},
		{"location", "VARCHAR", "Where a parameter goes, or the status of the response that something is in."},
		{"name", "VARCHAR", "Its name. A member's is its way down from the top of the body, as in lines[].price."},
		{"value", "VARCHAR", "For a parameterValue, the value."},
		{"within", "VARCHAR", "The name of the member, alternative or parameter that it is in."},
		{"declared", "BOOLEAN", "Whether the document declares it."},
		{"required", "BOOLEAN", "Whether the document requires it."},
		{"sent", "BIGINT", "How many exchanges had it; " +
			"NULL if the recording lacks the headers or bodies that would show."},
		{"succeeded", "BIGINT", "How many of those were answered with 2xx."},
	}}
}

func (v *Views) coverage() string {
	counted := scan(v.Runs, func(r Run) []string { return []string{r.Coverage} }, "*")
	return with("counted", counted, file("views/coverage.sql"))
}
