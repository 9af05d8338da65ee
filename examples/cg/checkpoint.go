package main

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/mpigen/mpigen/generated/mpi"
)

// A checkpoint is one numpy array of x, r and p, each the whole grid. Nothing in it depends
// on the number of ranks.

const headerBytes = 128

// header is that of version 1.0 of the format: a magic, the length of the rest, and a padded Python literal.
func (s *solver) header() []byte {
	literal := fmt.Sprintf("{'descr': '<f8', 'fortran_order': False, 'shape': (3, %d, %[1]d), }", s.n)
	return fmt.Appendf(nil, "\x93NUMPY\x01\x00%c\x00%-*s\n", headerBytes-10, headerBytes-11, literal)
}

// offset is the place in the file of a row of one of the three grids.
func (s *solver) offset(grid, row int) int64 { return int64(headerBytes + 8*(grid*s.n+row)*s.n) }

// transfer reads or writes this rank's rows.
func (s *solver) transfer(access func(mpi.FileOffset, mpi.Buffer) (mpi.Status, error)) error {
	for grid, rows := range [][]float64{s.x, s.r, s.p} {
		if _, err := access(s.offset(grid, s.first), mpi.Slice(rows)); err != nil {
			return err
		}
	}
	return nil
}

// save writes under another name first, so that a job which is killed leaves the last checkpoint whole.
func (s *solver) save(path string) error {
	draft := path + ".new"
	file, err := s.comm.FileOpen(draft, mpi.ModeCreate|mpi.ModeWronly, mpi.InfoNull)
	if err == nil {
		err = file.SetSize(s.offset(3, 0))
	}
	if err == nil && s.comm.Rank() == 0 {
		_, err = file.WriteAt(0, mpi.Slice(s.header()))
	}
	if err == nil {
		err = s.transfer(file.WriteAtAll)
	}
	if err == nil {
		err = errors.Join(file.Sync(), file.Close(), s.comm.Barrier())
	}
	if err == nil && s.comm.Rank() == 0 {
		err = os.Rename(draft, path)
	}
	return err
}

// resume loads the checkpoint, if there is one.
func (s *solver) resume(path string) error {
	file, err := s.comm.FileOpen(path, mpi.ModeRdonly, mpi.InfoNull)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	header := make([]byte, headerBytes)
	length, err := file.GetSize()
	if err == nil {
		_, err = file.ReadAt(0, mpi.Slice(header))
	}
	if err == nil && (length != s.offset(3, 0) || !bytes.Equal(header, s.header())) {
		err = fmt.Errorf("%s is not the checkpoint of a grid of size %d", path, s.n)
	}
	if err == nil {
		err = s.transfer(file.ReadAtAll)
	}
	if err != nil {
		return err
	}
	return file.Close()
}
