package parser

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/mpigen/mpigen/ir"
	"github.com/mpigen/mpigen/parser/internal/format"
)

// The limits on one page. docs/pages.md sets them beside the largest real pages.
const (
	maxFileSize     = 2 << 20
	maxPageSize     = 4 << 20 // unpacked, with all that the page includes
	maxIncludeDepth = 16
	maxIncludes     = 256
	maxDeclarations = 4096
	maxProse        = 32 << 20
)

var (
	errFileSize = fmt.Errorf("the file is larger than the limit of %d MiB", maxFileSize>>20)
	errPageSize = fmt.Errorf("the page, unpacked and with its includes, is larger than the limit of %d MiB", maxPageSize>>20)
)

// A tree is a folder of pages, which includes and aliases cannot leave.
type tree struct {
	fsys fs.FS
	// dir is the folder as the user named it.
	dir string
}

func (t tree) display(name string) string { return filepath.Join(t.dir, filepath.FromSlash(name)) }

// An unpacker's tables are costly to allocate, and most pages are small.
type unpacker struct {
	input bufio.Reader
	gzip  gzip.Reader
	data  bytes.Buffer
}

var unpackers = sync.Pool{New: func() any { return new(unpacker) }}

// read returns the text of a file, if it has at most limit bytes when unpacked.
func (t tree) read(name string, limit int) (string, error) {
	// Opening a pipe would block, so look first.
	switch info, err := fs.Stat(t.fsys, name); {
	case err != nil:
		return "", err
	case !info.Mode().IsRegular():
		return "", errors.New("not a regular file")
	case info.Size() > maxFileSize:
		return "", errFileSize
	}
	file, err := t.fsys.Open(name)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	u := unpackers.Get().(*unpacker)
	defer unpackers.Put(u)
	u.input.Reset(file)
	var content io.Reader = &u.input
	if magic, _ := u.input.Peek(2); string(magic) == "\x1f\x8b" {
		if err := u.gzip.Reset(&u.input); err != nil {
			return "", fmt.Errorf("unpacking: %w", err)
		}
		content = &u.gzip
	}
	u.data.Reset()
	if _, err := u.data.ReadFrom(io.LimitReader(content, int64(limit)+1)); err != nil {
		return "", fmt.Errorf("reading: %w", err)
	}
	if u.data.Len() > limit {
		return "", errPageSize
	}
	data, _, err := transform.Append(unicode.BOMOverride(unicode.UTF8.NewDecoder()), u.data.AvailableBuffer(), u.data.Bytes())
	text := strings.ReplaceAll(string(data), "\u00a0", " ")
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n"), err
}

// resolve finds the file that an include in the file from names.
func (t tree) resolve(from, target string) (string, error) {
	dir := path.Dir(from)
	places := []string{path.Join(dir, target), path.Clean(target)}
	// A path through man3/ leads to the page's own folder, whatever that is called now.
	if folder, rest, ok := strings.Cut(strings.TrimPrefix(path.Clean(target), "../"), "/"); ok && strings.HasPrefix(folder, "man") {
		places = slices.Insert(places, 0, path.Join(dir, "..", folder, rest), path.Join(dir, rest))
	}
	places = slices.DeleteFunc(places, func(place string) bool { return !fs.ValidPath(place) })
	if path.IsAbs(target) || len(places) == 0 {
		return "", errors.New("it is outside the folder that was given")
	}
	// Packagers compress pages and rename them, but leave the aliases as they were.
	ownSuffix := strings.TrimPrefix(path.Base(from), stem(from))
	for _, place := range places {
		names := []string{place, place + ".gz"}
		renamed := path.Join(path.Dir(place), stem(place)+ownSuffix)
		if section := path.Ext(place); renamed != from && strings.HasPrefix(section, ".3") && strings.Contains(ownSuffix, section) {
			names = slices.Insert(names, 0, renamed)
		}
		for _, name := range names {
			if _, err := fs.Stat(t.fsys, name); !errors.Is(err, fs.ErrNotExist) {
				return name, err
			}
		}
	}
	return "", errors.New("there is no such file")
}

// A reading is the work on one page and the files that it includes.
type reading struct {
	tree
	// open has the files being read, outermost first.
	open     []string
	size     int
	included int
	errors   []ir.Diagnostic
	// refused says that the page has a cycle or passed a limit.
	refused bool
}

func (r *reading) source(name string) (format.Source, error) {
	text, err := r.read(name, maxPageSize-r.size)
	r.size += len(text)
	r.open = append(r.open, name)
	return format.Source{Name: r.display(name), Text: text, Include: r.include}, err
}

func (r *reading) include(at ir.Pos, target string, read func(format.Source)) {
	if r.refused {
		return
	}
	name, err := r.resolve(r.open[len(r.open)-1], target)
	if r.included++; r.included > maxIncludes {
		err, r.refused = fmt.Errorf("the page has more than %d includes, the limit", maxIncludes), true
	} else if err == nil {
		err = r.descend(name, read)
		r.refused = r.refused || err != nil
	}
	if err != nil {
		r.fail(at, fmt.Errorf("cannot include %.200q: %w", target, cause(err)))
	}
}

func (r *reading) descend(name string, read func(format.Source)) error {
	if slices.Contains(r.open, name) {
		return errors.New("the includes form a cycle")
	}
	if len(r.open) > maxIncludeDepth {
		return fmt.Errorf("includes are nested deeper than the limit of %d", maxIncludeDepth)
	}
	source, err := r.source(name)
	if err == nil {
		read(source)
	}
	r.open = r.open[:len(r.open)-1]
	return err
}

func (r *reading) fail(at ir.Pos, err error) {
	r.errors = append(r.errors, ir.Diagnostic{Pos: at, Message: cause(err).Error()})
}

// cause strips the file's name from an error, since the diagnostic has it.
func cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
