package run

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
)

// From format 2 on, a manifest's last member is the checksum of all that comes before it. It is taken with no
// space between the JSON tokens, so that changed line ends are no damage.
const checksumMember = `,"checksum":`

var errManifestChanged = errors.New("the manifest is damaged or was edited: its checksum does not fit; " +
	"restore it from a copy, or import the recording again")

func encodeManifest(m *Manifest) ([]byte, error) {
	compact, err := json.Marshal(m)
	if err != nil {
		return nil, err
	}
	members := bytes.TrimSuffix(compact, []byte("}"))
	var out bytes.Buffer
	err = json.Indent(&out, append(members, checksumEnding(members)+"\n"...), "", "  ")
	return out.Bytes(), err
}

func checksumEnding(members []byte) string {
	return fmt.Sprintf(`%s"%x"}`, checksumMember, sha256.Sum256(members))
}

// checkManifest reports whether a manifest has a checksum, and fails if it has a wrong one.
func checkManifest(data []byte) (hasChecksum bool, err error) {
	var compact bytes.Buffer
	if err := json.Compact(&compact, data); err != nil {
		return false, fmt.Errorf("the manifest is damaged: %w", err)
	}
	// A label may have the same name, but the manifest's own member is followed by nothing.
	length := compact.Len() - len(checksumEnding(nil))
	if length < 0 || !bytes.HasPrefix(compact.Bytes()[length:], []byte(checksumMember)) {
		return false, nil
	}
	members, ending := compact.Bytes()[:length], compact.Bytes()[length:]
	if string(ending) != checksumEnding(members) {
		return true, errManifestChanged
	}
	return true, nil
}
