package report_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// browser drives one tab of headless Chromium through its DevTools pipe.
type browser struct {
	t       *testing.T
	out     *os.File
	in      *bufio.Reader
	id      int
	session string
	// loaded, requests and complaints are gathered from events.
	loaded               bool
	requests, complaints []string
}

func startBrowser(t *testing.T) *browser {
	t.Helper()
	program, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("no chromium")
	}
	commandsIn, commandsOut, _ := os.Pipe()
	repliesIn, repliesOut, _ := os.Pipe()
	profile := must(os.MkdirTemp("", "chromium"))
	command := exec.Command(program, "--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking", "--disable-component-update",
		"--no-first-run", "--host-resolver-rules=MAP * ~NOTFOUND", "--remote-debugging-pipe", "--user-data-dir="+profile)
	command.ExtraFiles = []*os.File{commandsIn, repliesOut}
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	_, _ = commandsIn.Close(), repliesOut.Close()
	t.Cleanup(func() {
		_ = commandsOut.Close() // on which it exits
		stop := time.AfterFunc(10*time.Second, func() { _ = command.Process.Kill() })
		_, _, _ = command.Wait(), stop.Stop(), os.RemoveAll(profile)
	})
	_ = repliesIn.SetReadDeadline(time.Now().Add(2 * time.Minute))
	b := &browser{t: t, out: commandsOut, in: bufio.NewReader(repliesIn)}
	var ids struct{ TargetID, SessionID string }
	_ = json.Unmarshal(b.call("Target.createTarget", `{"url":"about:blank"}`), &ids)
	_ = json.Unmarshal(b.call("Target.attachToTarget", fmt.Sprintf(`{"targetId":%q,"flatten":true}`, ids.TargetID)), &ids)
	b.session = fmt.Sprintf(`,"sessionId":%q`, ids.SessionID)
	for _, domain := range []string{"Page", "Runtime", "Log", "Network"} {
		b.call(domain+".enable", "{}")
	}
	b.call("Emulation.setFocusEmulationEnabled", `{"enabled":true}`)
	return b
}

func (b *browser) call(method, params string) json.RawMessage {
	b.t.Helper()
	b.id++
	_, _ = fmt.Fprintf(b.out, `{"id":%d,"method":%q,"params":%s%s}`+"\x00", b.id, method, params, b.session)
	for {
		if id, result := b.read(); id == b.id {
			return result
		}
	}
}

func (b *browser) read() (id int, result json.RawMessage) {
	b.t.Helper()
	data, err := b.in.ReadBytes(0)
	var message struct {
		ID            int
		Method        string
		Result, Error json.RawMessage
		Params        struct{ Request struct{ URL string } }
	}
	if err != nil || json.Unmarshal(data[:len(data)-1], &message) != nil || message.Error != nil {
		b.t.Fatalf("chromium: %v %s", err, data)
	}
	switch message.Method {
	case "Page.loadEventFired":
		b.loaded = true
	case "Network.requestWillBeSent":
		if url := message.Params.Request.URL; !strings.HasPrefix(url, "data:") {
			b.requests = append(b.requests, url)
		}
	case "Runtime.exceptionThrown", "Log.entryAdded", "Page.javascriptDialogOpening":
		b.complaints = append(b.complaints, string(data))
	}
	return message.ID, message.Result
}

func (b *browser) open(page string) {
	b.t.Helper()
	path := filepath.Join(b.t.TempDir(), "report.html")
	if err := os.WriteFile(path, []byte(page), 0o600); err != nil {
		b.t.Fatal(err)
	}
	b.loaded, b.requests = false, nil
	for b.call("Page.navigate", fmt.Sprintf(`{"url":%q}`, "file://"+path)); !b.loaded; {
		b.read()
	}
}

func (b *browser) reload() {
	b.t.Helper()
	b.loaded, b.requests = false, nil
	b.call("Page.reload", "{}")
	for !b.loaded {
		b.read()
	}
}

// expect evaluates JavaScript in the page, where $ and $$ select one element and all.
func (b *browser) expect(script, want string) {
	b.t.Helper()
	var got struct {
		Result           struct{ Value json.RawMessage }
		ExceptionDetails json.RawMessage
	}
	params := fmt.Sprintf(`{"expression":%s,"returnByValue":true,"includeCommandLineAPI":true,"userGesture":true,"awaitPromise":true}`, must(json.Marshal(script)))
	if _ = json.Unmarshal(b.call("Runtime.evaluate", params), &got); string(got.Result.Value) != want {
		b.t.Errorf("%s\ngot %s, want %s %s", script, got.Result.Value, want, got.ExceptionDetails)
	}
}

func (b *browser) press(key, text string, code int) {
	for _, event := range []string{"keyDown", "keyUp"} {
		b.call("Input.dispatchKeyEvent", fmt.Sprintf(`{"type":%q,"key":%q,"text":%q,"windowsVirtualKeyCode":%d}`, event, key, text, code))
	}
}

func (b *browser) expectQuiet() {
	b.t.Helper()
	if len(b.requests) != 1 || len(b.complaints) > 0 {
		b.t.Errorf("requests, of which the page itself is one: %q\ncomplaints: %s", b.requests, b.complaints)
	}
}
