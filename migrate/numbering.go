package migrate

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rejudge/rejudge/catalogue"
	"github.com/rejudge/rejudge/report"
)

// ErrAmbiguous marks a report whose codes mean one thing under 0.7.0 and another since.
var ErrAmbiguous = errors.New("cannot tell which catalogue its codes are in")

// entry is how any row of any report names its kind.
type entry struct {
	ID      string `json:"id"`
	Code    int    `json:"code"`
	Context string `json:"context"`
}

func entryOf(row *object) entry {
	return entry{ID: get[string](row, "id"), Code: get[int](row, "code")}
}

// numbering is what one report's codes mean.
type numbering struct {
	// catalogue is nil for a version that rejudge does not have, which only ids can make up for.
	catalogue *catalogue.Catalogue
	version   string
	how       string
	tool      report.Release
	// own gives the id behind each of the tool's own codes.
	own map[int]string
}

// identify returns an entry's id. A tool's own code that is not on record gets an id made of the
// tool's name and version, so that it is never taken for another tool's.
func (n numbering) identify(e entry) (string, error) {
	switch {
	case e.ID != "":
		return e.ID, nil
	case e.Code == 0:
		return "", errors.New("a fault has neither a code nor an id")
	case catalogue.IsToolCode(e.Code):
		return cmp.Or(n.own[e.Code], strings.ToUpper(fmt.Sprintf("%s_%s_%d", n.tool.Name, n.tool.Version, e.Code))), nil
	case n.catalogue == nil:
		return "", fmt.Errorf("%w: F%d has no id, and catalogue %q is not built in; give its fault_categories.json with --from", ErrAmbiguous, e.Code, n.version)
	}
	kind, found := n.catalogue.ByCode(e.Code)
	if !found {
		return "", fmt.Errorf("code %d has no id and is not a code of catalogue %s (%s): check the version, or name it with --from", e.Code, n.version, n.how)
	}
	return kind.ID, nil
}

func numberedBy(c *catalogue.Catalogue, how string) numbering {
	return numbering{catalogue: c, version: c.Version, how: how}
}

// findNumbering takes the report's word, else the user's, else the evidence.
func findNumbering(stated string, from *catalogue.Catalogue, clues clues) (numbering, error) {
	release, builtIn := catalogue.Release(stated)
	switch {
	case builtIn && from != nil && from.Version != stated:
		return numbering{}, fmt.Errorf("the report states catalogue %s, not %s: leave out --from", stated, from.Version)
	case builtIn:
		return numberedBy(release, "the report states it"), nil
	case from != nil:
		return numberedBy(from, "given with --from"), nil
	case stated != "":
		return numbering{version: stated, how: "the report states it"}, nil
	}
	return clues.infer()
}

// clues are what a report that states no version shows of it.
type clues struct {
	tool          report.Release
	schemaVersion string
	entries       []entry
}

// The last version before the renumbering, the first after it, the first with ids, and the one of 52 kinds.
const (
	oldNumbers = "0.7.0"
	newNumbers = "0.8.0"
	firstIDs   = "0.9.0"
	moreKinds  = "0.10.0"
)

func (c clues) infer() (numbering, error) {
	coded := slices.DeleteFunc(slices.Clone(c.entries), func(e entry) bool { return catalogue.IsToolCode(e.Code) })
	if len(coded) > 0 && !slices.ContainsFunc(coded, func(e entry) bool { return e.ID == "" }) {
		const how = "every fault has an id"
		if version, byWriter := c.byWriter(true); version == moreKinds && oldestFitting(version, coded) != nil {
			return numberedBy(oldestFitting(version, coded), how+", and "+byWriter), nil
		}
		if fitting := cmp.Or(oldestFitting(firstIDs, coded), oldestFitting(oldNumbers, coded)); fitting != nil {
			return numberedBy(fitting, how), nil
		}
		return numbering{version: "unknown", how: how}, nil
	}
	oldSign, newSign := c.signs(coded)
	version, how := c.byWriter(newSign != "")
	switch {
	case oldSign != "" && newSign != "":
		return numbering{}, ambiguous(oldSign + ", yet " + newSign)
	case version == oldNumbers && newSign != "":
		return numbering{}, ambiguous(how + ", yet " + newSign)
	case version != oldNumbers && version != "" && oldSign != "":
		return numbering{}, ambiguous(how + ", yet " + oldSign)
	case version != "":
	case oldSign != "":
		version, how = oldNumbers, oldSign
	case newSign != "":
		version, how = newNumbers, newSign
	case slices.ContainsFunc(coded, func(e entry) bool { return e.Code != 100 && e.ID == "" }):
		return numbering{}, ambiguous("neither the tool's version nor the codes show it")
	default:
		version, how = oldNumbers, "it has no code that versions differ on, so the oldest is assumed"
	}
	release, _ := catalogue.Release(version)
	return numberedBy(cmp.Or(oldestFitting(version, coded), release), how), nil
}

func ambiguous(why string) error {
	return fmt.Errorf("%w: %s; say which with --from (F200 is SQL injection in 0.7.0, and a reply off its schema from 0.8.0 on)", ErrAmbiguous, why)
}

// byWriter goes by the tool's release, then by the version of the report's schema.
func (c clues) byWriter(looksNew bool) (version, how string) {
	if version = releaseCatalogue(c.tool); version != "" {
		return version, fmt.Sprintf("%s %s writes %s", c.tool.Name, c.tool.Version, version)
	}
	switch schema := parseVersion(c.schemaVersion); {
	case schema == nil:
	case slices.Compare(schema, []int{0, 10}) >= 0:
		return moreKinds, "report schema " + c.schemaVersion + " came with that catalogue"
	case slices.Compare(schema, []int{0, 8}) >= 0:
		return firstIDs, "report schema " + c.schemaVersion + " came after the renumbering"
	case slices.Compare(schema, []int{0, 7}) < 0:
		return oldNumbers, "report schema " + c.schemaVersion + " came before the renumbering"
	case isAugustBuild(c.tool, c.schemaVersion) && !looksNew: // the last builds of that name were renumbered
		return oldNumbers, "EvoMaster " + c.tool.Version + " writes " + oldNumbers
	}
	return "", ""
}

// signs says what, if anything, fits only the old numbering and only the new.
func (c clues) signs(coded []entry) (oldSign, newSign string) {
	all := catalogue.Releases()
	for _, e := range coded {
		_, inOld := all[0].ByCode(e.Code)
		_, inNew := all[len(all)-1].ByCode(e.Code)
		evoMaster := c.tool.Name == evoMaster
		switch {
		case inOld && !inNew:
			oldSign = fmt.Sprintf("F%d exists only in 0.7.0", e.Code)
		case inNew && !inOld:
			newSign = fmt.Sprintf("F%d does not exist in 0.7.0", e.Code)
		case evoMaster && e.Code == 101 && strings.HasPrefix(e.Context, "Type: validation."):
			oldSign = "F101 describes a reply off its schema, as in 0.7.0"
		case evoMaster && e.Code == 200 && e.Context != "": // it gives SQL injection no context
			newSign = "F200 describes a reply off its schema, as from 0.8.0 on"
		}
	}
	return oldSign, newSign
}

// oldestFitting claims no more kinds for the report than it must have had.
func oldestFitting(atLeast string, coded []entry) *catalogue.Catalogue {
	for _, c := range catalogue.Releases()[slices.Index(catalogue.Versions(), atLeast):] {
		if !slices.ContainsFunc(coded, func(e entry) bool {
			kind, found := c.ByCode(e.Code)
			return !found || e.ID != "" && e.ID != kind.ID
		}) {
			return c
		}
	}
	return nil
}
