package doctor

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/mpigen/mpigen/libmpi"
	"github.com/mpigen/mpigen/libmpi/enums"
	"github.com/mpigen/mpigen/libmpi/loader"
	"github.com/mpigen/mpigen/libmpi/proc"
	"github.com/mpigen/mpigen/libmpi/workaround"
)

// findings are what a process learns of its library.
type findings struct {
	Path, Found, Version, ABI, Standard string
	Threads                             string   // known only after Init
	Base                                string   // if the library derives from another
	Workarounds, Faults                 []string // the names of the rows in force, with a remedy and without
	Missing                             []int    // indices of the procedures, to keep the line short
}

// findingsPrefix marks the findings among what a launcher prints.
const findingsPrefix = "mpigen-findings "

func inspect(procedures []string) (findings, error) {
	l, err := loader.Load()
	if err != nil {
		return findings{}, err
	}
	major, _ := l.Constant("MPI_VERSION")
	minor, _ := l.Constant("MPI_SUBVERSION")
	f := findings{Path: l.Path, Found: l.Found, Version: l.Version, ABI: l.Family.String(), Standard: fmt.Sprintf("MPI %d.%d", major, minor)}
	if l.Base != l.Vendor {
		f.Base = fmt.Sprint(l.Base, " ", l.BaseRelease)
	}
	for _, row := range workaround.All() {
		switch {
		case row.On() && row.Mended():
			f.Workarounds = append(f.Workarounds, row.Name)
		case row.On():
			f.Faults = append(f.Faults, row.Name)
		}
	}
	for i, name := range procedures {
		if l.Symbol(name) == 0 {
			f.Missing = append(f.Missing, i)
		}
	}
	return f, nil
}

// Rank is one of the two ranks of the check. The first writes its findings to w.
func Rank(w io.Writer, procedures []string) error {
	f, err := inspect(procedures)
	if err != nil {
		return err
	}
	level, err := libmpi.InitThread(libmpi.ThreadMultiple)
	if err != nil {
		return err
	}
	f.Threads = enums.ThreadLevel.Format(level)
	world := libmpi.Predefined("MPI_COMM_WORLD")
	if err := exchange(world); err != nil {
		return err
	}
	if libmpi.Rank(libmpi.KindComm, world) == 0 {
		line, _ := json.Marshal(f) // strings and integers always encode
		fmt.Fprintf(w, "%s%s\n", findingsPrefix, line)
	}
	return libmpi.Finalize()
}

var split = proc.Proc{Name: "MPI_Comm_split"}

// exchange reverses the two ranks, which each can do only with the other's key.
func exchange(world libmpi.Handle) error {
	rank := libmpi.Rank(libmpi.KindComm, world)
	c := libmpi.Begin(&split)
	c.On(0, libmpi.KindComm, world)
	c.Int(1, 0)
	c.Int(2, -rank)
	c.OutHandle(3, libmpi.KindComm)
	var reversed libmpi.Handle
	if c.Invoke() {
		reversed = c.GotHandle(3, libmpi.KindComm)
	}
	if err := c.End(); err != nil {
		return err
	}
	if libmpi.Size(libmpi.KindComm, reversed) != ranks || libmpi.Rank(libmpi.KindComm, reversed) != ranks-1-rank {
		return errors.New("the two ranks did not reach each other")
	}
	return nil
}
