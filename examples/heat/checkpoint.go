package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/mpigen/mpigen/generated/mpi"
)

// A checkpoint is a header and then the whole plate, row by row. Nothing in it depends
// on the number of ranks.
type header struct{ Size, Step int64 }

const headerBytes, cellBytes = 16, 8

func (p *plate) fileSize() int64 { return int64(headerBytes + p.size*p.size*cellBytes) }

// view makes the file look like this rank's block alone.
func (p *plate) view(file mpi.File) error {
	return file.SetView(headerBytes, mpi.Double, p.place, "native", mpi.InfoNull)
}

// save replaces the checkpoint only when the new one is whole, since a job can be
// killed at any time.
func (p *plate) save(path string) error {
	file, err := p.grid.FileOpen(path+".new", mpi.ModeCreate|mpi.ModeWronly, mpi.InfoNull)
	if err != nil {
		return err
	}
	if err := file.SetSize(p.fileSize()); err != nil {
		return err
	}
	if p.grid.Rank() == 0 {
		if _, err := file.WriteAt(0, mpi.Ptr(&header{int64(p.size), int64(p.step)})); err != nil {
			return err
		}
	}
	if err := p.view(file); err != nil {
		return err
	}
	if _, err := file.WriteAll(p.own()); err != nil {
		return err
	}
	if err := errors.Join(file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := p.grid.Barrier(); err != nil {
		return err
	}
	if p.grid.Rank() == 0 {
		if err := os.Rename(path+".new", path); err != nil {
			return err
		}
	}
	return p.grid.Barrier() // no rank may open the next one before this one has moved
}

// resume loads the checkpoint, if there is one.
func (p *plate) resume(path string) error {
	file, err := p.grid.FileOpen(path, mpi.ModeRdonly, mpi.InfoNull)
	if errors.Is(err, mpi.ErrNoSuchFile) {
		return nil
	} else if err != nil {
		return err
	}
	length, err := file.GetSize()
	if err != nil {
		return err
	}
	var h header
	if _, err := file.ReadAtAll(0, mpi.Ptr(&h)); err != nil {
		return err
	}
	if h.Size != int64(p.size) || length != p.fileSize() {
		return fmt.Errorf("%s is not the checkpoint of a plate of size %d", path, p.size)
	}
	if err := p.view(file); err != nil {
		return err
	}
	if _, err := file.ReadAll(p.own()); err != nil {
		return err
	}
	p.step = int(h.Step)
	return file.Close()
}
