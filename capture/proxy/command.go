package proxy

import (
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"github.com/rejudge/rejudge/capture/run"
)

const (
	// interruptGrace is how long a command has to act on a Ctrl-C that reached it too, before it is
	// sent SIGTERM; killGrace is how long it then has before it is killed.
	interruptGrace = 500 * time.Millisecond
	killGrace      = 10 * time.Second
)

// child is the command under capture. It stays in rejudge's process group, so that it keeps the
// terminal and gets Ctrl-C as it would if it were run alone.
type child struct {
	family    *family
	startedAt time.Time
	// ended is nil if there is no command. The rest is set once it is closed.
	ended   chan struct{}
	endedAt time.Time
	code    int
	killed  bool
}

func findCommand(command []string) error {
	if len(command) == 0 {
		return nil
	}
	if _, err := exec.LookPath(command[0]); err != nil {
		return fmt.Errorf("the command cannot be run: %w", err)
	}
	return nil
}

func (c Capture) start(environment []string) (*child, error) {
	if len(c.Command) == 0 {
		return &child{}, nil
	}
	cmd := exec.Command(c.Command[0], c.Command[1:]...) //nolint:gosec,noctx // the user's own command, ended by stop
	cmd.Env = append(os.Environ(), environment...)
	cmd.Stdin, cmd.WaitDelay = c.Stdin, time.Second
	cmd.Stdout, cmd.Stderr = c.Stdout, c.Stderr
	startedAt := time.Now().UTC()
	if err := cmd.Start(); err != nil {
		return nil, fmt.Errorf("the command cannot be run: %w", err)
	}
	started := &child{family: newFamily(cmd.Process), startedAt: startedAt, ended: make(chan struct{})}
	go func() {
		defer close(started.ended)
		_ = cmd.Wait()
		started.endedAt = time.Now().UTC()
		started.code, started.killed = exitOf(cmd.ProcessState)
	}()
	return started, nil
}

// toolRun describes the command once it has ended. It is zero if there is none.
func (c *child) toolRun(ending run.ToolEnding) run.ToolRun {
	if c.ended == nil {
		return run.ToolRun{}
	}
	if ending == run.ToolExited && c.killed {
		ending = run.ToolKilled
	}
	return run.ToolRun{StartedAt: c.startedAt, EndedAt: c.endedAt, Ending: ending, ExitCode: c.code}
}

// stop ends the command, gently at first, and waits for it.
func (c *child) stop() {
	if c.ended == nil {
		return
	}
	c.family.terminate()
	if !c.endsWithin(killGrace) {
		c.family.kill()
	}
	<-c.ended
}

func (c *child) endsWithin(d time.Duration) bool {
	return c.ended == nil || waitFor(c.ended, d)
}

// commandLine quotes the words that hold spaces, which lets masking see where a value ends.
func commandLine(command []string) string {
	words := make([]string, len(command))
	for i, word := range command {
		// In a script, either may stand between an option and its secret.
		word = strings.NewReplacer("\\\n", " ", "\t", " ").Replace(word)
		switch words[i] = word; {
		case word != "" && !strings.ContainsAny(word, " \n"):
		case strings.Contains(word, "'"):
			// A shell's own way, '\'', would cut a quoted secret in two.
			words[i] = strconv.Quote(word)
		default:
			words[i] = "'" + word + "'"
		}
	}
	return strings.Join(words, " ")
}
