package importer

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"hash"
)

// Hashes returns what an import of the recording would put in its run's SourceHashes, and perhaps more:
// an import leaves out the parts that give no exchange.
func (r Recording) Hashes(ctx context.Context) (hashes []string, err error) {
	parts, err := resolve([]Recording{r}, nil)
	if err != nil {
		return nil, err
	}
	for _, p := range parts {
		sum, err := p.hash(ctx)
		if err != nil {
			return nil, err
		}
		hashes = append(hashes, sum)
	}
	return hashes, nil
}

func (p part) hash(ctx context.Context) (string, error) {
	if p.files != nil {
		return p.files.hash(ctx)
	}
	in, err := open(ctx, p.paths, nil)
	if err != nil {
		return "", err
	}
	defer in.close()
	in.sum = sha256.New()
	in.isDatabase = isSQLite(in.peek(headSize))
	return hashRest(ctx, in)
}

func (l *fileList) hash(ctx context.Context) (string, error) {
	sum := sha256.New()
	var text []byte
	for i := 0; i < l.count && ctx.Err() == nil; i++ {
		// An import skips a damaged file, and hashes what it could read of it.
		text, _ = readFile(ctx, l.path(i), text)
		sum.Write(text)
	}
	return hexOf(sum), ctx.Err()
}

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
