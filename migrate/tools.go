package migrate

import (
	"slices"
	"strconv"
	"strings"

	"github.com/rejudge/rejudge/catalogue"
	"github.com/rejudge/rejudge/report"
)

// The tools, as they name themselves.
const (
	evoMaster    = "EvoMaster"
	schemathesis = "Schemathesis"
	cats         = "CATS"
	wuppieFuzz   = "WuppieFuzz"
	resTest      = "RESTest"
	rejudge      = "rejudge"
)

// parseVersion is nil for anything but numbers and dots, such as a snapshot.
func parseVersion(version string) []int {
	var numbers []int
	for part := range strings.SplitSeq(strings.TrimPrefix(version, "v"), ".") {
		n, err := strconv.Atoi(part)
		if err != nil {
			return nil
		}
		numbers = append(numbers, n)
	}
	return numbers
}

// series is a release's major and minor number, as "6.1", or empty if it is no release.
func series(version string) string {
	if numbers := parseVersion(version); len(numbers) >= 2 {
		return strconv.Itoa(numbers[0]) + "." + strconv.Itoa(numbers[1])
	}
	return ""
}

// releaseCatalogue is the catalogue that a release is known to write, or empty.
func releaseCatalogue(tool report.Release) string {
	return map[string]string{
		"EvoMaster 4.0": oldNumbers, "EvoMaster 5.0": oldNumbers, "EvoMaster 5.1": oldNumbers, "EvoMaster 5.2": oldNumbers,
		"EvoMaster 6.0": oldNumbers, "EvoMaster 6.1": oldNumbers, "EvoMaster 6.2": newNumbers,
		"Schemathesis 4.30": firstIDs, "Schemathesis 4.31": firstIDs,
	}[tool.Name+" "+series(tool.Version)]
}

// ownCodes gives the ids behind a tool's 9xx codes, for reports that write no ids.
func ownCodes(tool report.Release, schemaVersion, catalogueVersion string) map[int]string {
	switch tool.Name {
	case evoMaster:
		return evoMasterCodes(tool, schemaVersion, catalogueVersion)
	case resTest, rejudge:
		return map[int]string{920: catalogue.UndeclaredStatus, 921: catalogue.UndeclaredContentType}
	case schemathesis:
		return map[int]string{
			904: "SCHEMATHESIS_INVALID_INPUT_ACCEPTED", 905: "SCHEMATHESIS_UNSUPPORTED_METHOD_RESPONSE",
			906: "SCHEMATHESIS_OBJECT_LEVEL_AUTHORIZATION",
		}
	}
	return nil
}

// ids names kinds by their codes in 0.10.0, which are shorter to list.
func ids(codes ...int) []string {
	c, _ := catalogue.Release(moreKinds)
	var ids []string
	for _, code := range codes {
		kind, _ := c.ByCode(code)
		ids = append(ids, kind.ID)
	}
	return ids
}

// measuredByDefault lists what a WFC writer looks for unless told otherwise; its report does not say.
// Checks that are off by default, or whose first release is not on record, are left out. F920 and F921
// are listed for a tool that counts them under F200.
func measuredByDefault(tool report.Release) []string {
	switch {
	case tool.Name == schemathesis:
		return append(ids(100, 110, 113, 121, 122, 200, 201, 204, 205, 206, 207, 308, 310, 311, 920, 921),
			"SCHEMATHESIS_INVALID_INPUT_ACCEPTED", "SCHEMATHESIS_UNSUPPORTED_METHOD_RESPONSE")
	case tool.Name == cats:
		// Its fuzzers for the security kinds are left out, since its profiles switch them on and off.
		return ids(100, 101, 102, 103, 104, 105, 106, 107, 108, 109, 110, 111, 112, 113, 114, 115, 116, 117, 118, 119, 120,
			121, 122, 123, 124, 125, 200, 201, 202, 203, 205, 206, 207, 921)
	case tool.Name == wuppieFuzz:
		return ids(100, 121, 200)
	case tool.Name == evoMaster && slices.Compare(parseVersion(tool.Version), []int{6, 2}) >= 0:
		return ids(100, 200, 300, 301, 302, 304, 305, 306, 307, 308, 309, 310, 920, 921)
	case tool.Name == evoMaster:
		return ids(100, 200, 920, 921)
	case tool.Name == rejudge:
		return nil
	}
	// Every fuzzer looks for a 500.
	return ids(100)
}

type setting struct{ Key, Value string }

// measuredByRESTest goes by the report's settings, and by the release where they are silent.
func measuredByRESTest(version string, settings []setting) []string {
	var measured []string
	for name, code := range map[string]int{
		"internalServerError": 100, "otherServerError": 121, "replyOffSchema": 200, "notImplemented": 205,
		"invalidDataAccepted": 206, "noReplyInTime": 312, "undeclaredStatusCode": 920, "undeclaredContentType": 921,
	} {
		on := code == 100 || code == 200 || slices.Compare(parseVersion(version), []int{2, 4}) >= 0
		if i := slices.IndexFunc(settings, func(s setting) bool { return s.Key == "checks."+name }); i >= 0 {
			on = settings[i].Value == "true"
		}
		if on {
			measured = append(measured, ids(code)...)
		}
	}
	return measured
}

// finerKind tells from its context which of RESTest's three kinds another tool's F200 would be.
func finerKind(context string) string {
	mentions := func(marks ...string) bool {
		return slices.ContainsFunc(marks, func(mark string) bool { return strings.Contains(context, mark) })
	}
	switch {
	case mentions("validation.response.status.unknown", "-> UndefinedStatusCode"):
		return catalogue.UndeclaredStatus
	case mentions("validation.response.contentType.notAllowed", "-> UndefinedContentType", "-> MissingContentType", "-> MalformedMediaType"),
		mentions("Response content type not matching the contract"):
		return catalogue.UndeclaredContentType
	}
	return catalogue.OffSchema
}
