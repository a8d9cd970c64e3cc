package mask

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/rejudge/rejudge/capture/run"
)

// maskDescription masks secrets in the sentence that a tool keeps, in a JSON object, on how it made a
// request. That quotes the request, so a secret too short for an echo is not there by chance.
func maskDescription(object string, secrets []hidden) string {
	if object == "" {
		return object
	}
	quoted := slices.DeleteFunc(slices.Clone(secrets[:min(len(secrets), maxEchoes)]), func(s hidden) bool {
		return len(s.value) < minQuoted || strings.Contains(run.Mask, string(s.value)) || !holds(object, anchorOf(s.value))
	})
	var note struct{ Description json.RawMessage }
	var sentence string
	if len(quoted) == 0 || json.Unmarshal([]byte(object), &note) != nil || json.Unmarshal(note.Description, &sentence) != nil {
		return object
	}
	masked := []byte(sentence)
	for _, s := range longestFirst(quoted) {
		masked = s.replace(masked, anchorOf(s.value))
	}
	written, _ := json.Marshal(string(masked))
	return strings.Replace(object, string(note.Description), string(written), 1)
}
