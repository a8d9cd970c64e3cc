package importer

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"hash"
	"path/filepath"

	"github.com/rejudge/rejudge/capture/internal/disk"
)

// Hashes returns what an import of the recording would put in its run's SourceHashes, and perhaps more:
// an import leaves out the parts that give no exchange.
func (r Recording) Hashes(ctx context.Context) (hashes []string, err error) {
	parts, err := resolve([]string{r.Path}, nil)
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
	if disk.IsFolder(p.paths[0]) {
		return hashCATS(ctx, p.paths[0])
	}
	in, err := open(ctx, p.paths, nil)
	if err != nil {
		return "", err
	}
	defer in.close()
	in.isDatabase = isSQLite(in.peek(headSize))
	return hashRest(ctx, in)
}

func hashCATS(ctx context.Context, dir string) (string, error) {
	numbers, err := catsNumbers(dir)
	if err != nil {
		return "", disk.ReadError(dir, err)
	}
	sum := sha256.New()
	var b batch
	for _, number := range numbers {
		if ctx.Err() != nil {
			return "", ctx.Err()
		}
		b.data = nil
		b.reset()
		readCATSFile(&b, openAhead(filepath.Join(dir, catsFile(number))))
		sum.Write(b.data)
	}
	return hexOf(sum), nil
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
