package mask

import (
	"encoding/json"
	"slices"
	"strings"
)

// maskDescription masks secrets in the sentence that a tool keeps, in a JSON object, on how it made a
// request. That quotes the request, so a secret too short for an echo is not there by chance.
func maskDescription(object string, secrets []hidden) string {
	if object == "" {
		return object
	}
	quoted := slices.DeleteFunc(slices.Clone(secrets[:min(len(secrets), maxEchoes)]), func(s hidden) bool {
		return s.tooSlightToQuote() || !holds(object, anchorOf(s.value))
	})
	var note struct{ Description json.RawMessage }
	var sentence string
	if len(quoted) == 0 || json.Unmarshal([]byte(object), &note) != nil || json.Unmarshal(note.Description, &sentence) != nil {
		return object
	}
	written, _ := json.Marshal(replaceAll(sentence, longestFirst(quoted)))
	return strings.Replace(object, string(note.Description), string(written), 1)
}
