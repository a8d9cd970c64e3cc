package migrate

import (
	_ "embed"
	"slices"
	"strconv"
	"strings"

	"github.com/rejudge/rejudge/report"
)

// evoMasterTable has the 9xx code of each kind in each series of releases. The ids that do not start
// with EVOMASTER_ are experiments that became catalogue kinds.
//
//go:embed evomaster.txt
var evoMasterTable string

// isAugustBuild recognises the development builds of August 2026, which had codes of their own.
func isAugustBuild(tool report.Release, schemaVersion string) bool {
	return tool == report.Release{Name: evoMaster, Version: "6.1.2-SNAPSHOT"} && schemaVersion == "0.7.0"
}

// evoMasterCodes is empty for a build that is not on record: its codes could mean anything.
func evoMasterCodes(tool report.Release, schemaVersion, catalogueVersion string) map[int]string {
	name := series(tool.Version)
	if isAugustBuild(tool, schemaVersion) && catalogueVersion == oldNumbers {
		name = "august"
	}
	heading, rows, _ := strings.Cut(evoMasterTable, "\n")
	column := slices.Index(strings.Fields(heading), name)
	if column < 0 {
		return nil
	}
	codes := map[int]string{}
	for row := range strings.Lines(rows) {
		cells := strings.Fields(row)
		if code, err := strconv.Atoi(cells[column]); err == nil {
			codes[code] = cells[0]
		}
	}
	return codes
}
