package importer

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"os"

	"github.com/rejudge/rejudge/capture/internal/disk"
)

const logMagic = "\x37\x7F\x06"

var logEndings = []string{"-wal", "-journal"}

// logsOf finds a database's log and journal, by their endings. They may be compressed as it is.
func logsOf(path string) map[string]string {
	if path == Stdin {
		return nil
	}
	logs, source := map[string]string{}, disk.RealPath(path)
	plain := PlainName(source)
	for _, ending := range logEndings {
		for _, log := range []string{source + ending, plain + ending + source[len(plain):], plain + ending} {
			if info, err := os.Stat(log); err == nil && info.Size() > 0 {
				logs[ending] = log
				break
			}
		}
	}
	return logs
}

func (s *session) copyDatabase(in *stream, path string, logs map[string]string) error {
	if err := s.copyTo(path, in); err != nil {
		return err
	}
	for ending, log := range logs {
		from, err := open(s.ctx, []string{log}, nil)
		if err != nil {
			return err
		}
		err = s.copyTo(path+ending, from)
		if from.close(); err != nil {
			return err
		}
	}
	return nil
}

func (s *session) copyTo(path string, in *stream) error {
	out, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return s.noRoomForCopy(err)
	}
	for data := in.peek(headSize); len(data) > 0 && err == nil; data = in.extend(data[:0], 1<<20) {
		if _, err = out.Write(data); err != nil {
			err = s.noRoomForCopy(err)
		} else {
			err = s.ctx.Err()
		}
	}
	if err == nil && in.broken != nil {
		err = s.brokenInput(in, nil)
	}
	return errors.Join(err, out.Close())
}

func (s *session) noRoomForCopy(err error) error {
	return fmt.Errorf("%s must be copied to be read, and the temporary folder cannot take it (%w); set TMPDIR to one that can", s.file, err)
}

// checkLog looks for what SQLite drops in silence: everything after a damaged frame of the log. The
// layout is that of https://sqlite.org/fileformat2.html#walformat.
func (s *session) checkLog(db *database, path string, pageSize int64) error {
	const headerSize, frameHeaderSize = 32, 24
	checkpoint, err := db.all("log_frames.sql")
	if err != nil {
		return err
	}
	sound := int64(checkpoint[0].number(1))
	if sound < 0 {
		return nil
	}
	log, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = log.Close() }()
	info, err := log.Stat()
	if err != nil {
		return err
	}
	var header [headerSize]byte
	_, _ = log.ReadAt(header[:], 0)
	if db.logDamaged = info.Size() > headerSize && !bytes.HasPrefix(header[:], []byte(logMagic)); db.logDamaged {
		return nil
	}
	frameSize := frameHeaderSize + pageSize
	if (info.Size()-headerSize)%frameSize != 0 {
		s.gap("Its -wal file ends in the middle of a page: the run was killed as it wrote, or the file is cut and the newest rows are lost.")
	}
	var frame [frameHeaderSize]byte
	from, commits := headerSize+sound*frameSize, 0
	for at := from; at+frameSize <= info.Size(); at += frameSize {
		if _, err := log.ReadAt(frame[:], at); err != nil {
			return err
		}
		// A frame with another salt is left from before the log began again.
		if bytes.Equal(frame[8:16], header[16:24]) && binary.BigEndian.Uint32(frame[4:]) != 0 {
			commits++
		}
	}
	// A kill can tear the last commit, but no other.
	db.logDamaged, db.lostFrom = commits > 1, from
	return nil
}
