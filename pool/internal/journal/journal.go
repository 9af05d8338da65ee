package journal

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"iter"
	"os"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/mpigen/mpigen/internal/codec"
)

const (
	magic = "mpigen journal "
	// What is written survives the death of the process at once, and that of the host after syncDelay.
	syncDelay = time.Second
)

// A Key identifies an input.
type Key [16]byte

// A Journal is an open file of results. Any goroutine may use it.
type Journal[In, Out any] struct {
	file    *os.File
	in, out *codec.Type

	mutex sync.Mutex
	// earlier has the places of the results that were there at the start, and have not been taken.
	earlier map[Key][]span
	syncing *time.Timer
	syncErr error
}

type span struct{ offset, length int64 }

// Open opens or creates a journal. It leaves a file alone that is not the journal of this sweep.
func Open[In, Out any](path, sweep string) (*Journal[In, Out], error) {
	j := &Journal[In, Out]{in: codec.For[In](), out: codec.For[Out](), earlier: map[Key][]span{}}
	err := errors.Join(j.in.Refusal(), j.out.Refusal())
	if err != nil {
		return nil, err
	}
	if j.file, err = os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o666); err != nil {
		return nil, err
	}
	// Some file systems have no locks, and there two jobs are not told apart.
	if errors.Is(syscall.Flock(int(j.file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB), syscall.EWOULDBLOCK) {
		err = errors.New("another job is using it")
	} else {
		err = j.read(fmt.Sprintf("%s%d %016x %016x %q\n", magic, codec.StoredVersion, j.in.Fingerprint(), j.out.Fingerprint(), sweep))
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("the journal %s: %w", path, err), j.file.Close())
	}
	return j, nil
}

func (j *Journal[In, Out]) read(header string) error {
	lines := bufio.NewReaderSize(j.file, len(header)+1<<16)
	first, err := lines.ReadSlice('\n')
	switch {
	case errors.Is(err, io.EOF) && strings.HasPrefix(header, string(first)): // new, or torn while it was
		_, err := j.file.WriteString(header[len(first):])
		return errors.Join(err, j.file.Sync())
	case err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, bufio.ErrBufferFull):
		return err
	case string(first) != header:
		return foreign(string(first), header)
	}
	for offset := int64(len(header)); ; {
		line, err := lines.ReadBytes('\n')
		if key, result, ok := parse(line); ok {
			j.earlier[key] = append(j.earlier[key], span{offset + resultAt, int64(len(result))})
		}
		switch offset += int64(len(line)); {
		case err == nil:
		case !errors.Is(err, io.EOF):
			return err
		case len(line) > 0: // torn, and must not swallow the next
			_, err = j.file.WriteString("\n")
			return err
		default:
			return nil
		}
	}
}

// foreign says how a first line differs from ours.
func foreign(got, want string) error {
	const advice = "; name another file, or delete this one"
	theirs, ours := strings.SplitN(got, " ", 6), strings.SplitN(want, " ", 6)
	switch {
	case !strings.HasPrefix(got, magic) || len(theirs) < len(ours):
		return errors.New("it is no journal" + advice)
	case theirs[2] != ours[2]:
		return fmt.Errorf("it has version %.20q, and this mpigen reads %s%s", theirs[2], ours[2], advice)
	case theirs[5] != ours[5]:
		return fmt.Errorf("it is of the sweep %.200s, not %s%s", strings.TrimSpace(theirs[5]), strings.TrimSpace(ours[5]), advice)
	}
	return errors.New("its inputs or results are of a type that is defined differently" + advice)
}

// Where the fields of a record begin.
const (
	keyAt    = 8 + 1
	resultAt = keyAt + 2*16 + 1
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func sum(rest []byte) []byte { return fmt.Appendf(nil, "%08x ", crc32.Checksum(rest, castagnoli)) }

func parse(line []byte) (key Key, result []byte, ok bool) {
	if line = bytes.TrimSuffix(line, []byte("\n")); len(line) < resultAt || !bytes.HasPrefix(line, sum(line[keyAt:])) {
		return key, nil, false
	}
	_, err := hex.Decode(key[:], line[keyAt:resultAt-1])
	return key, line[resultAt:], err == nil
}

// Take returns the key of an input, and a result that an earlier run left for it, if there
// is one. Each is taken once, so a sweep may repeat an input.
func (j *Journal[In, Out]) Take(input In) (key Key, result Out, found bool, err error) {
	stored, err := codec.Store(j.in, input)
	if err != nil {
		return key, result, false, err
	}
	hash := sha256.Sum256(stored)
	key = Key(hash[:len(key)])
	for {
		place, ok := j.next(key)
		if !ok {
			return key, result, false, nil
		}
		stored, err := io.ReadAll(base64.NewDecoder(base64.StdEncoding, io.NewSectionReader(j.file, place.offset, place.length)))
		if err != nil {
			return key, result, false, err
		}
		// One that holds a type which has changed since is computed anew.
		if result, err = codec.Load[Out](j.out, stored); err == nil {
			return key, result, true, nil
		}
	}
}

func (j *Journal[In, Out]) next(key Key) (place span, ok bool) {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	places := j.earlier[key]
	if len(places) == 0 {
		return place, false
	}
	if j.earlier[key] = places[1:]; len(places) == 1 {
		delete(j.earlier, key)
	}
	return places[0], true
}

// Add writes results, all at once.
func (j *Journal[In, Out]) Add(results iter.Seq2[Key, Out]) error {
	var lines, rest []byte
	for key, result := range results {
		stored, err := codec.Store(j.out, result)
		if err != nil {
			return err
		}
		rest = base64.StdEncoding.AppendEncode(append(hex.AppendEncode(rest[:0], key[:]), ' '), stored)
		lines = append(append(append(lines, sum(rest)...), rest...), '\n')
	}
	_, err := j.file.Write(lines)
	j.mutex.Lock()
	defer j.mutex.Unlock()
	if j.syncing == nil {
		j.syncing = time.AfterFunc(syncDelay, j.sync)
	}
	return errors.Join(err, j.syncErr)
}

func (j *Journal[In, Out]) sync() {
	j.mutex.Lock()
	j.syncing = nil
	j.mutex.Unlock()
	if err := j.file.Sync(); err != nil && !errors.Is(err, os.ErrClosed) {
		j.mutex.Lock()
		defer j.mutex.Unlock()
		j.syncErr = err
	}
}

// Close makes sure that all has reached the disk.
func (j *Journal[In, Out]) Close() error {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	if j.syncing != nil {
		j.syncing.Stop()
	}
	return errors.Join(j.syncErr, j.file.Sync(), j.file.Close())
}
