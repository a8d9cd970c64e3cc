package importer

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/rejudge/rejudge/capture/internal/disk"
)

// catsNumber reads the name Test12.json, or Test12.json.gz.
func catsNumber(name string) (int64, bool) {
	name = PlainName(name)
	digits := strings.TrimSuffix(strings.TrimPrefix(name, "Test"), ".json")
	number, err := strconv.ParseInt(digits, 10, 64)
	return number, err == nil && name == catsFile(number)
}

func catsFile(number int64) string { return "Test" + strconv.FormatInt(number, 10) + ".json" }

// readCATS reads a report folder, or one test's file.
func readCATS(s *session, in *stream) error {
	source := &s.summary.Source
	source.Creator = "CATS"
	source.Incomplete = true
	source.RepeatsDropped = true
	source.RedirectsHidden = true
	// Its HTTP client adds these to a request, and takes the last two from a reply that it decompresses.
	source.HeadersDropped = []string{"Host", "Connection", "Accept-Encoding", "Content-Encoding", "Content-Length"}
	s.gap("CATS writes no file for a test that it was told not to report, keeps one value of each header, "+
		"and writes JSON bodies anew.",
		"It follows redirects, and records the first request with the last reply.")
	if s.files != nil {
		return s.readFiles(in, fileFormat{parse: parseCATS})
	}
	return s.readEntries(in, layout{noun: "test", boundary: func([]byte) int { return 0 }, parse: func(b *batch) {
		parseLines(b, func(b *batch, offset int) { b.settle(offset, readCATSTest(b, b.begin())) })
	}})
}

func parseCATS(b *batch) error {
	reason := readCATSTest(b, b.begin())
	if !b.json.AtEnd() || !b.json.OK() {
		b.drop()
		return errors.New("it is cut short or is not JSON")
	}
	b.settle(0, reason)
	return nil
}

// catsFiles lists a report folder's tests in their order.
func catsFiles(dir string) (*fileList, error) {
	var numbers []int64
	packed := map[int64]string{}
	err := disk.EachName(dir, func(name string) bool {
		number, isTest := catsNumber(name)
		if isTest {
			numbers = append(numbers, number)
		}
		if isTest && name != PlainName(name) {
			packed[number] = name
		}
		return true
	})
	if err != nil {
		return nil, disk.ReadError(dir, err)
	}
	slices.Sort(numbers)
	numbers = slices.Compact(numbers)
	path := func(i int) string { return filepath.Join(dir, cmp.Or(packed[numbers[i]], catsFile(numbers[i]))) }
	return &fileList{len(numbers), path}, nil
}
