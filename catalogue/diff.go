package catalogue

// Difference is what changed from one catalogue to another, matched by id.
type Difference struct {
	From    string `json:"from"`
	To      string `json:"to"`
	Added   []Kind `json:"added"`
	Removed []Kind `json:"removed"`
	// Moved kinds have another code, and perhaps other names. Renamed kinds keep their code.
	Moved     []Change `json:"moved"`
	Renamed   []Change `json:"renamed"`
	Unchanged int      `json:"unchanged"`
}

// Change is one kind under both catalogues.
type Change struct {
	From Kind `json:"from"`
	To   Kind `json:"to"`
}

// Diff compares two catalogues.
func Diff(from, to *Catalogue) Difference {
	d := Difference{From: from.Version, To: to.Version, Added: []Kind{}, Removed: []Kind{}, Moved: []Change{}, Renamed: []Change{}}
	for _, before := range from.Kinds {
		switch after, kept := to.ByID(before.ID); {
		case !kept:
			d.Removed = append(d.Removed, before)
		case after.Code != before.Code:
			d.Moved = append(d.Moved, Change{before, after})
		case after != before:
			d.Renamed = append(d.Renamed, Change{before, after})
		default:
			d.Unchanged++
		}
	}
	for _, after := range to.Kinds {
		if _, had := from.ByID(after.ID); !had {
			d.Added = append(d.Added, after)
		}
	}
	return d
}
