package proxy

import (
	"strings"
	"testing"

	"github.com/rejudge/rejudge/capture/mask"
)

func TestAScriptsPasswordIsMaskedHoweverItIsSpaced(t *testing.T) {
	for _, script := range []string{"curl -u\tme:canary", "curl -u\t'me:canary'", "curl -u \\\n  me:canary -d 'a'", "curl -d 'a' \\\n-u me:canary", "echo 'a'\ncurl --user me:canary"} {
		if got := mask.New(mask.Options{}).Text(commandLine([]string{"sh", "-c", script})); strings.Contains(got, "canary") || !strings.Contains(got, "curl") {
			t.Errorf("%q is kept as %s", script, got)
		}
	}
}
