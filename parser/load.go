package parser

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/mpigen/mpigen/ir"
	"github.com/mpigen/mpigen/parser/internal/format"
	"github.com/mpigen/mpigen/parser/internal/syntax"
)

// A Result is what a set of pages says.
type Result struct {
	// Pages are sorted by name. An alias is not a page of its own.
	Pages []*ir.Page
	// Procedures has one for each name, sorted. Of two pages that declare the
	// same procedure, the one that says more wins.
	Procedures []*ir.Procedure
	// Declarations are the vendors' types and constants, sorted.
	Declarations []*ir.Declaration
	// Errors tell of the pages that could not be read.
	Errors []ir.Diagnostic
	// Warnings tell of missing includes in pages that were read without them.
	Warnings []ir.Diagnostic
	// Omissions tell of what the pages have and Procedures lacks: the declaration
	// that lost to another page's, one that could not be read, and a property that makes no sense.
	Omissions []ir.Diagnostic
}

// Load reads the given files, and all the pages in and below the given folders.
// In a folder, it passes over what is not an MPI page.
func Load(paths ...string) Result {
	var jobs []*job
	for _, name := range paths {
		root, file, err := openTree(name)
		if err != nil {
			jobs = append(jobs, failed(name, err))
			continue
		}
		defer func() { _ = root.Close() }()
		if t := (tree{root.FS(), root.Name()}); file == "" {
			jobs = append(jobs, t.jobs()...)
		} else {
			jobs = append(jobs, &job{reading: reading{tree: t}, name: file, explicit: true})
		}
	}
	return run(jobs)
}

// LoadFS reads all the pages in fsys, as [Load] does those of a folder.
func LoadFS(fsys fs.FS) Result { return run(tree{fsys: fsys}.jobs()) }

// openTree opens a folder, or the folder of a file, whose name it then returns.
func openTree(name string) (root *os.Root, file string, err error) {
	info, err := os.Lstat(name)
	if err == nil && info.Mode()&fs.ModeSymlink != 0 {
		// The user named this link, so it may lead anywhere.
		if name, err = filepath.EvalSymlinks(name); err == nil {
			info, err = os.Stat(name)
		}
	}
	if err != nil {
		return nil, "", err
	}
	if !info.IsDir() {
		name, file = filepath.Dir(name), filepath.Base(name)
	}
	root, err = os.OpenRoot(name)
	return root, file, err
}

// pageExtension matches the extensions that pages have, or none.
var pageExtension = regexp.MustCompile(`(?i)^(\.(\d\w*|md|markdown|re?st|x?html?|te?xt|man|[gnt]?roff|in|cat|ansi))?$`)

// jobs lists the files that may be pages.
func (t tree) jobs() []*job {
	var jobs []*job
	_ = fs.WalkDir(t.fsys, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			jobs = append(jobs, failed(t.display(name), err))
		case name != "." && strings.HasPrefix(entry.Name(), "."):
			if entry.IsDir() {
				return fs.SkipDir
			}
		case !entry.IsDir() && pageExtension.MatchString(path.Ext(strings.TrimSuffix(name, ".gz"))):
			jobs = append(jobs, &job{reading: reading{tree: t}, name: name, link: entry.Type()&fs.ModeSymlink != 0})
		}
		return nil
	})
	return jobs
}

// A job is the reading of one file.
type job struct {
	reading
	name string
	// explicit says that the user named the file; link, that it is a symbolic link.
	explicit, link bool
	page           *ir.Page
	// promised has the procedures that the page says it is about.
	promised []promise
}

func failed(file string, err error) *job {
	var j job
	j.fail(ir.Pos{File: file, Line: 1}, err)
	return &j
}

func run(jobs []*job) Result {
	var group sync.WaitGroup
	queue := make(chan *job, len(jobs))
	for _, j := range jobs {
		if j.name != "" {
			queue <- j
		}
	}
	close(queue)
	for range runtime.GOMAXPROCS(0) {
		group.Go(func() {
			for j := range queue {
				j.run()
			}
		})
	}
	group.Wait()
	return merge(jobs)
}

var errNoProcedure = errors.New("found no MPI procedure: a page needs a C prototype or a Fortran interface")

func (j *job) run() {
	top := ir.Pos{File: j.display(j.name), Line: 1}
	named := syntax.IsMPIName(stem(j.name))
	source, err := j.source(j.name)
	if err != nil {
		if named || !j.link {
			j.fail(top, err)
		}
		return
	}
	if !j.explicit && !named && !mayConcernMPI(source.Text) {
		return
	}
	blocks, err := format.Read(source)
	if err != nil {
		j.fail(top, err)
	}
	if err != nil || j.refused {
		return
	}
	d := document(divide(blocks))
	page, err := parsePage(home(top.File, blocks), d)
	j.promised = d.promises()
	named = named || len(j.promised) > 0 && !isReadme(j.name)
	switch {
	case err != nil:
		j.fail(top, err)
	case page.Name != "":
		j.page = page
	case len(j.errors) > 0:
		if !j.explicit && !named && !strings.Contains(source.Text, "MPI") {
			j.errors = nil // an alias of another library's page
		}
	case named && len(d.about(declaring)) > 0:
		j.fail(d.about(declaring)[0].pos, errNoProcedure)
	case j.explicit || named && len(d) == 1 && !slices.ContainsFunc(blocks, isMarkedUp):
		j.fail(top, errNoProcedure)
	}
}

func isReadme(name string) bool { return strings.HasPrefix(strings.ToLower(stem(name)), "readme") }

func isMarkedUp(b format.Block) bool { return b.Kind != format.Plain }

// mayConcernMPI is a quick test that spares us parsing most of a man3 folder.
func mayConcernMPI(text string) bool {
	return slices.ContainsFunc([]string{"MPI", "mpi.h", "\b", "\x1b", "include::", ".so "}, func(mark string) bool {
		return strings.Contains(text, mark)
	})
}

// home returns the file that a page's text is in: an alias has at most a title of its own.
func home(file string, blocks []format.Block) string {
	home := ""
	for _, b := range blocks {
		if from := b.Lines[0].Pos.File; from == file && b.Kind != format.Heading {
			return file
		} else if from != file && home == "" {
			home = from
		}
	}
	if home == "" {
		return file
	}
	return home
}
