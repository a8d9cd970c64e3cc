package importer

import (
	"context"
	"encoding/hex"
	"errors"
	"hash"
)

// hashRest reads what is left of a stream, and returns the hash of all its text. A database's WAL and
// journal are part of it, since they may hold all of its rows.
func hashRest(ctx context.Context, in *stream) (string, error) {
	in.readToEnd()
	if in.isDatabase {
		logs := logsOf(in.origin)
		for _, ending := range logEndings {
			if logs[ending] == "" {
				continue
			}
			log, err := open(ctx, []string{logs[ending]}, nil)
			if err != nil {
				return "", err
			}
			log.sum = in.sum
			log.readToEnd()
			log.close()
		}
	}
	return hexOf(in.sum), ctx.Err()
}

func hexOf(sum hash.Hash) string { return hex.EncodeToString(sum.Sum(nil)) }

// readToEnd passes over the rest of the input, zero bytes included.
func (in *stream) readToEnd() {
	if errors.Is(in.broken, errZeroed) {
		in.ended, in.broken = false, nil
	}
	in.isText = false
	var passed []byte
	for !in.ended && in.ctx.Err() == nil {
		passed = in.extend(passed[:0], batchSize)
	}
}
