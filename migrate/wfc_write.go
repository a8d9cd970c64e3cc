package migrate

import (
	"cmp"
	"fmt"
	"slices"
)

// rewriteWFC renumbers each category of each found fault. The schema allows no category without a
// code, so those move to notInCatalogue in a copy of their fault.
func (t translator) rewriteWFC(root *object) error {
	faults := root.child("faults")
	found, err := gatherFaults(root, faults)
	if err != nil {
		return err
	}
	var kept, apart []*object
	apartByID := map[string][]*object{}
	for i, fault := range found {
		categories, err := t.renumbered(fault, "faultCategories", nil)
		if err != nil {
			return fmt.Errorf("faults.foundFaults[%d].%w", i, err)
		}
		numbered := slices.DeleteFunc(slices.Clone(categories), func(c *object) bool { return entryOf(c).Code == 0 })
		for j, category := range categories {
			e := entryOf(category)
			if e.Code != 0 {
				continue
			}
			if apartByID[e.ID] == nil {
				apart = append(apart, &object{})
				set(apart[len(apart)-1], "id", e.ID)
			}
			twin := fault.clone()
			setRows(twin, "faultCategories", []*object{category})
			set(twin, "takenFrom", takenFrom{i, j, len(numbered) == 0 && j == 0})
			apartByID[e.ID] = append(apartByID[e.ID], twin)
		}
		if len(numbered) > 0 || len(categories) == 0 {
			setRows(fault, "faultCategories", numbered)
			kept = append(kept, fault)
		}
	}
	for _, kind := range apart {
		twins := apartByID[get[string](kind, "id")]
		set(kind, "count", countDistinct(twins))
		setRows(kind, "foundFaults", twins)
	}
	setRows(faults, "foundFaults", kept)
	set(root, "faults", faults)
	setRows(root, "notInCatalogue", apart)
	t.Fold = false
	return t.renumberInPlace(root, "checks")
}

// takenFrom is the place that a category had, so that the return trip can put it back.
type takenFrom struct {
	Fault    int `json:"fault"`
	Category int `json:"category"`
	// WithFault marks the first category of a fault of which nothing stayed.
	WithFault bool `json:"withFault,omitempty"`
}

// gatherFaults returns foundFaults with those under notInCatalogue put back, each joined to what
// stayed of its fault.
func gatherFaults(root, faults *object) ([]*object, error) {
	found, err := faults.rows("foundFaults")
	if err != nil {
		return nil, err
	}
	kinds, err := root.rows("notInCatalogue")
	if err != nil {
		return nil, err
	}
	var returned []*object
	for _, kind := range kinds {
		twins, err := kind.rows("foundFaults")
		if err != nil {
			return nil, fmt.Errorf("notInCatalogue: %w", err)
		}
		returned = append(returned, twins...)
	}
	slices.SortStableFunc(returned, func(a, b *object) int {
		p, q := get[takenFrom](a, "takenFrom"), get[takenFrom](b, "takenFrom")
		return cmp.Or(cmp.Compare(p.Fault, q.Fault), cmp.Compare(p.Category, q.Category))
	})
	for _, twin := range returned {
		place := get[*takenFrom](twin, "takenFrom")
		twin.remove("takenFrom")
		if place == nil {
			found = append(found, twin)
			continue
		}
		at := min(max(place.Fault, 0), len(found))
		if place.WithFault || at == len(found) || callOf(found[at]) != callOf(twin) {
			found = slices.Insert(found, at, twin)
			continue
		}
		stayed := get[[]*object](found[at], "faultCategories")
		setRows(found[at], "faultCategories",
			slices.Insert(stayed, min(max(place.Category, 0), len(stayed)), get[[]*object](twin, "faultCategories")...))
	}
	return found, nil
}

func endpointOf(fault *object) string {
	return cmp.Or(get[string](fault, "operationId"), get[string](fault, "endpointId"))
}

func callOf(fault *object) [2]string {
	return [2]string{endpointOf(fault), get[string](fault, "testCaseId")}
}

func countDistinct(faults []*object) int {
	seen := map[[2]string]bool{}
	for _, fault := range faults {
		for _, e := range get[[]entry](fault, "faultCategories") {
			seen[[2]string{endpointOf(fault), e.Context}] = true
		}
	}
	return len(seen)
}
