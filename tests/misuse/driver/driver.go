// Package driver is the program of the misuse test, less its table of procedures.
package driver

import (
	"fmt"
	"os"
	"reflect"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/generated/mpit"
)

// A Procedure is a generated function, with its receiver as the first parameter.
type Procedure struct {
	Package, Name string
	Func          any
	Params        []string
}

var (
	// lasting procedures would end the run or outlive it.
	lasting = regexp.MustCompile(`^MPI_(Init|Init_thread|Finalize|T_finalize|T_init_thread)$`)
	// guarded procedures wait for, start or end other processes unless they are refused.
	guarded = regexp.MustCompile(`^MPI_(Abort|Comm_(accept|connect|join|spawn.*)|Intercomm_create.*)$`)
)

const patience = 30 * time.Second

// A run numbers the calls, and records each before it is made.
type run struct {
	journal        *os.File
	next, resumeAt int
	// broken is the procedure or parameter that ended the last run. Its other variants would too.
	broken         string
	calls, refused int
	watchdog       *time.Timer
}

// Main drives the procedures whose package and name match the first argument.
func Main(procedures []Procedure) {
	only := regexp.MustCompile(os.Args[1])
	mpi.Main(func(mpi.Comm) error {
		r := &run{resumeAt: -1, journal: must(os.OpenFile("current", os.O_RDWR|os.O_CREATE, 0o644))}
		_, _ = fmt.Fscan(r.journal, &r.resumeAt)
		r.watchdog = time.AfterFunc(patience, func() {
			debug.SetTraceback("all")
			panic("the call hangs")
		})
		must(mpit.InitThread(mpi.ThreadMultiple))
		for _, p := range procedures {
			if only.MatchString(p.Package+"."+p.Name) && !lasting.MatchString(p.Name) {
				r.drive(p, guideFor(p, procedures))
			}
		}
		fmt.Printf("%d calls, %d refused\n", r.calls, r.refused)
		return mpit.Finalize()
	})
}

// guideFor returns the type that says what p's parameters mean. The handles of mpif
// are plain ints, so the same procedure of mpif08 tells.
func guideFor(p Procedure, all []Procedure) reflect.Type {
	if i := slices.IndexFunc(all, func(q Procedure) bool { return q.Name == p.Name && q.Package == "mpif08" }); i >= 0 && p.Package == "mpif" {
		p = all[i]
	}
	return reflect.TypeOf(p.Func)
}

func (r *run) drive(p Procedure, guide reflect.Type) {
	if !guarded.MatchString(p.Name) {
		r.call(p, guide, -1, variant{})
	}
	for i, name := range p.Params {
		if name == "ierror" {
			continue
		}
		for _, v := range (&fixture{Procedure: p}).variants(name, guide.In(i)) {
			if (v.invalid || !guarded.MatchString(p.Name)) && !disagrees(p, name, v) {
				r.call(p, guide, i, v)
			}
		}
	}
}

// disagrees reports whether a variant is valid in itself, but makes a rank send another amount than
// its neighbour expects. No rank can see that, although here the neighbour is the same process.
func disagrees(p Procedure, name string, v variant) bool {
	return matches("(?i)neighbor_all", p.Name) && matches("(?i)buf|count|type", name) &&
		matches("^(zero|empty|nil|long|null|of bytes|of pairs|of 0|0)$", v.label)
}

// call calls p with good arguments, but for the variant at one position.
func (r *run) call(p Procedure, guide reflect.Type, position int, v variant) {
	label := p.Package + "." + p.Name + " "
	if position >= 0 {
		label += fmt.Sprintf("with %s ", p.Params[position])
	}
	if r.next++; r.next == r.resumeAt {
		r.broken = label
	}
	if r.next <= r.resumeAt || r.broken != "" && strings.HasPrefix(label, r.broken) {
		return
	}
	label += v.label
	must(r.journal.WriteAt(fmt.Appendf(nil, "%d %-150s", r.next, label), 0))
	r.watchdog.Reset(patience)

	f := &fixture{Procedure: p}
	defer f.tearDown()
	function, ierror := reflect.ValueOf(p.Func), 0
	args := make([]reflect.Value, len(p.Params))
	for i, name := range p.Params {
		switch {
		case name == "ierror":
			args[i] = reflect.ValueOf(&ierror)
		case i == position:
			args[i] = f.adapt(v.make(f), function.Type().In(i), guide.In(i))
		default:
			args[i] = f.adapt(f.good(name, guide.In(i)), function.Type().In(i), guide.In(i))
		}
	}
	results, panicked := attempt(function, args)
	refused, canFail := ierror != 0 || panicked, slices.Contains(p.Params, "ierror")
	for _, result := range results {
		if result.Type() == reflect.TypeFor[error]() {
			refused, canFail = !result.IsNil(), true
		}
	}
	if r.calls++; refused {
		r.refused++
	} else if f.adopt(results, args, guide); v.invalid && canFail {
		fmt.Println("fault:", label, "was accepted")
	}
	if !f.guardsIntact() {
		fmt.Println("fault:", label, "wrote outside a buffer")
	}
}

// attempt recovers the error of a Fortran-style procedure that has no ierror.
func attempt(function reflect.Value, args []reflect.Value) (results []reflect.Value, panicked bool) {
	defer func() {
		value := recover()
		if _, panicked = value.(*mpi.Error); value != nil && !panicked {
			panic(value)
		}
	}()
	return function.Call(args), false
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(err error) { must(0, err) }
