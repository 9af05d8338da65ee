// Package report turns a trace into a table of call sites, a page or a timeline, for "mpigen report".
// It reads each file once, and keeps nothing for a single call.
package report

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/mpigen/mpigen/libmpi/trace/tracefile"
)

// A Report sums up a trace.
type Report struct {
	// Size is the world's. Ranks has those whose file could be read, in order.
	Size  int
	Ranks []*Rank
	// Rows has the costliest first.
	Rows []*Row
	// Traffic has the bytes of messages and one-sided operations.
	Traffic map[Route]int64
	// Notes tell of what is missing from the trace, and of calls that never returned.
	Notes []string

	rows map[tracefile.Site]*Row
}

// A Route is a pair of ranks in the world.
type Route struct{ From, To int32 }

// A Rank is the run of one process.
type Rank struct {
	Number int
	// InMPI is the part of Total in which any goroutine was in a call.
	Total, InMPI time.Duration

	file     string
	start    int64
	size     int
	finished bool
}

// Read reads the trace in a folder. It fails only if no rank's file can be read.
func Read(dir string) (*Report, error) {
	r := &Report{Traffic: map[Route]int64{}, rows: map[tracefile.Site]*Row{}}
	if err := r.findRanks(dir); err != nil {
		return nil, err
	}
	var unfinished []int
	for _, rank := range r.Ranks {
		if err := rank.open(func(file *tracefile.Reader) error { return r.add(rank, file) }); err != nil {
			r.note("%s: %v", rank.file, err)
		}
		if !rank.finished {
			unfinished = append(unfinished, rank.Number)
		}
	}
	if unfinished != nil {
		r.note("%s did not come to the end of Finalize; the trace has what came before", rankList(unfinished))
	}
	for _, row := range r.rows {
		row.summarize()
	}
	r.Rows = slices.SortedFunc(maps.Values(r.rows), func(a, b *Row) int {
		return cmp.Or(cmp.Compare(b.Total, a.Total), cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Name, b.Name))
	})
	return r, nil
}

// maxNotes keeps a job of thousands of ranks from burying the table.
const maxNotes = 32

func (r *Report) note(format string, args ...any) {
	if len(r.Notes) < maxNotes {
		r.Notes = append(r.Notes, printable(fmt.Sprintf(format, args...)))
	} else if len(r.Notes) == maxNotes {
		r.Notes = append(r.Notes, "further notes are left out")
	}
}

func (rank *Rank) open(use func(*tracefile.Reader) error) error {
	// Opening a pipe would block.
	if info, err := os.Stat(rank.file); err == nil && !info.Mode().IsRegular() {
		return errors.New("it is not a regular file")
	}
	file, err := os.Open(rank.file)
	if err != nil {
		return err
	}
	defer file.Close()
	reader, err := tracefile.NewReader(file)
	if err != nil {
		return err
	}
	return use(reader)
}

// findRanks reads the head of each file, and keeps those of the latest job.
func (r *Report) findRanks(dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".trace" {
			continue
		}
		rank := &Rank{file: filepath.Join(dir, entry.Name())}
		err := rank.open(func(file *tracefile.Reader) error {
			rank.Number, rank.size, rank.start = file.Rank, file.Size, file.Start
			if entry.Name() != tracefile.Name(file.Rank) {
				return fmt.Errorf("it holds rank %d", file.Rank)
			}
			return nil
		})
		if err != nil {
			r.note("%s is left out: %v", rank.file, err)
		} else {
			r.Ranks = append(r.Ranks, rank)
		}
	}
	if len(r.Ranks) == 0 {
		errs := []error{fmt.Errorf("found no trace to read in %s; a program writes one when MPIGEN_TRACE names the folder", dir)}
		for _, note := range r.Notes {
			errs = append(errs, errors.New(note))
		}
		return errors.Join(errs...)
	}
	found := len(r.Ranks)
	r.Size = slices.MaxFunc(r.Ranks, func(a, b *Rank) int { return cmp.Compare(a.start, b.start) }).size
	r.Ranks = slices.DeleteFunc(r.Ranks, func(rank *Rank) bool { return rank.size != r.Size })
	if len(r.Ranks) < found {
		r.note("%d files of an earlier job, of another size, are left out", found-len(r.Ranks))
	}
	slices.SortFunc(r.Ranks, func(a, b *Rank) int { return cmp.Compare(a.Number, b.Number) })
	r.noteMissing()
	return nil
}

func (r *Report) noteMissing() {
	var missing []int
	for number, k := 0, 0; number < r.Size; number++ {
		if k < len(r.Ranks) && r.Ranks[k].Number == number {
			k++
		} else {
			missing = append(missing, number)
		}
	}
	if missing != nil {
		r.note("there is no trace of %s, of %d; all hosts need MPIGEN_TRACE, and their files belong in one folder", rankList(missing), r.Size)
	}
}

// add takes in the records of one rank.
func (r *Report) add(rank *Rank, file *tracefile.Reader) error {
	var (
		record tracefile.Record
		shares = map[uint32]*share{}
		// latest has the row of each goroutine's latest call, but for a few that share a place.
		latest [1024]*Row
		// busyUntil is the end of the calls so far, which come in the order of their starts.
		busyUntil = file.Start
	)
	for file.Next(&record) {
		s := shares[record.Site]
		if s == nil {
			s = r.rowAt(file.Site(record.Site)).shareOf(rank)
			shares[record.Site] = s
		}
		if record.Duration == tracefile.Unfinished {
			r.note("rank %d had not returned from %s at %s", rank.Number, s.row.Name, s.row.Place())
			record.Duration = 0
		}
		caller := &latest[int(record.Goroutine)%len(latest)]
		if record.Kind != tracefile.Part {
			end := record.Start + record.Duration
			s.time += time.Duration(record.Duration)
			s.lead += time.Duration(max(record.Start-busyUntil, 0))
			rank.InMPI += time.Duration(max(end-max(record.Start, busyUntil), 0))
			busyUntil, *caller = max(busyUntil, end), s.row
		}
		s.row.count(&record)
		if *caller != nil {
			(*caller).blame(&record)
		}
		r.carry(int32(rank.Number), &record)
	}
	rank.Total, rank.finished = time.Duration(max(file.Duration, busyUntil-file.Start)), file.Duration != tracefile.Unfinished
	if file.Damaged > 0 {
		r.note("%s is damaged: %d records are left out", rank.file, file.Damaged)
	}
	if file.Cut {
		r.note("%s is cut off; the calls up to there are counted", rank.file)
	}
	return file.Err()
}

func (r *Report) carry(rank int32, record *tracefile.Record) {
	switch {
	case record.Peer < 0:
	case record.Flow == tracefile.Send, record.Flow == tracefile.Put:
		r.Traffic[Route{rank, record.Peer}] += record.Bytes
	case record.Flow == tracefile.Get:
		r.Traffic[Route{record.Peer, rank}] += record.Bytes
	}
}

func (r *Report) rowAt(site tracefile.Site) *Row {
	site.Name, site.File = printable(site.Name), printable(site.File)
	if r.rows[site] == nil {
		r.rows[site] = &Row{Site: site, blamed: map[int32]time.Duration{}}
	}
	return r.rows[site]
}
