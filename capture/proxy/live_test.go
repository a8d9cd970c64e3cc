package proxy

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rejudge/rejudge/capture/fixture"
	"github.com/rejudge/rejudge/capture/run"
)

// ask returns what a client sees: the status and body, or that it failed.
func ask(client *http.Client, method, url, body string) string {
	request, _ := http.NewRequest(method, url, strings.NewReader(body))
	request.Header.Set("Content-Type", "application/json")
	reply, err := client.Do(request)
	if err != nil {
		return "0 "
	}
	defer func() { _ = reply.Body.Close() }()
	got, _ := io.ReadAll(reply.Body)
	return fmt.Sprint(reply.StatusCode, " ", string(got))
}

func TestAlertmanagerLooksTheSameThroughTheProxy(t *testing.T) {
	t.Parallel()
	direct := fixture.Alertmanager(t) + "/api/v2"
	url, _, finish := capturing(t, direct)
	client := &http.Client{Transport: &http.Transport{}}
	var want []string
	for _, c := range [][4]string{
		{"GET", "/receivers", "", "200"},
		{"POST", "/alerts", `[{"labels":{"a":"é"}}]`, "200"},
		{"POST", "/alerts", "[null]", "0"},
		{"POST", "/silences", "{", "400"},
		{"DELETE", "/silence/123e4567-e89b-12d3-a456-426614174000", "", "500"},
		{"GET", "/silences?filter=%zz;x", "x", "200"},
		{"BREW", "/status", "", "405"},
	} {
		alone, through := ask(client, c[0], direct+c[1], c[2]), ask(client, c[0], url+c[1], c[2])
		if alone != through || !strings.HasPrefix(through, c[3]+" ") {
			t.Errorf("%s %s gave %q directly and %q through the proxy", c[0], c[1], alone, through)
		}
		want = append(want, c[0]+" /api/v2"+c[1]+" "+c[2]+" "+through)
	}
	var got []string
	for _, x := range inOrderSent(finish()) {
		got = append(got, fmt.Sprintf("%s %s %s %d %s", x.Method, x.Target, x.Request.Body, x.Status, x.Reply.Body))
	}
	if !slices.Equal(got, want) {
		t.Errorf("recorded %q\nwant %q", got, want)
	}
}

func inOrderSent(rows []*run.Exchange) []*run.Exchange {
	slices.SortStableFunc(rows, func(a, b *run.Exchange) int { return a.SentAt.Compare(b.SentAt) })
	return rows
}

func TestTheMocksOwnLogAgreesWithTheRun(t *testing.T) {
	t.Parallel()
	script, err := os.ReadFile(fixture.Shared(t, "runs", "mock-schemathesis", "mock.py"))
	if err != nil {
		t.Fatal(err)
	}
	address, logPath := fixture.FreeAddress(t), filepath.Join(t.TempDir(), "log.ndjson")
	_, port, _ := net.SplitHostPort(address)
	fixture.Serve(t, address, "python3", "-c", strings.ReplaceAll(string(script), "8099", port), logPath)
	url, _, finish := capturing(t, "http://"+address+"/v1")
	client := &http.Client{Transport: &http.Transport{DisableKeepAlives: true}, Timeout: 2 * time.Second}
	ask(client, "POST", url+"/items", `{"name":"a"}`)
	ask(client, "DELETE", url+"/items/1", "")
	ask(client, "HEAD", url+"/status/500", "")
	for path := range strings.FieldsSeq(`status/500 status/501 status/502 status/503 status/600 status/302 body/gzip body/brotli
		body/bad-gzip body/not-json body/empty body/no-content-type body/binary
		net/timeout net/reset net/close net/not-http net/cut-chunked net/cut-500 net/stall-body`) {
		ask(client, "GET", url+"/"+path+"?n=1", "")
		ask(client, "GET", url+"/"+path+"?n=2", "")
	}
	time.Sleep(2 * cutSlack) // or the last wait would count as cut by the interrupt
	rows := inOrderSent(finish())
	endings := map[string]run.Ending{
		"replied": "", "undecodable body": run.Undecodable, "no reply in time": run.Abandoned, "stalled": run.Abandoned,
		"reset": run.Reset, "closed without a reply": run.Closed, "not HTTP": run.NotHTTP, "broke off": run.BrokeOff,
	}
	log, _ := os.ReadFile(logPath)
	lines := slices.Collect(bytes.Lines(log))
	if len(lines) != len(rows) || len(rows) != 45 {
		t.Fatalf("the mock saw %d requests and the run holds %d", len(lines), len(rows))
	}
	for i, x := range rows {
		var did struct {
			Method, Target, Did string
			Status              int
		}
		if err := json.Unmarshal(lines[i], &did); err != nil || did.Method != x.Method || did.Target != x.Target || did.Status != x.Status || endings[did.Did] != x.Ending {
			t.Errorf("the mock logged %s and the run holds %s", lines[i], summary(x))
		}
		if strings.Contains(x.Target, "brotli") && !json.Valid(x.Reply.Body) {
			t.Errorf("%s is stored as %q", x.Target, x.Reply.Body)
		}
	}
}
