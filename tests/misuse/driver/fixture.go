package driver

import (
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/mpigen/mpigen/generated/mpi"
	"github.com/mpigen/mpigen/libmpi"
)

// A fixture makes the arguments of one call, and cleans up after it.
type fixture struct {
	Procedure
	objects []object
	guarded [][]int64
	memory  []mpi.Memory
}

var expressions = map[string]*regexp.Regexp{}

func matches(expression, text string) bool {
	if expressions[expression] == nil {
		expressions[expression] = regexp.MustCompile(expression)
	}
	return expressions[expression].MatchString(text)
}

func (f *fixture) is(expression string) bool { return matches(expression, f.Name) }

const (
	guardWords = 16
	guardValue = 0x5a5a5a5a5a5a5a5a
)

// words returns n zeros between guards.
func (f *fixture) words(n int) []int64 {
	all := slices.Repeat([]int64{guardValue}, n+2*guardWords)
	f.guarded = append(f.guarded, all)
	words := all[guardWords : guardWords+n : guardWords+n]
	clear(words)
	return words
}

func (f *fixture) guardsIntact() bool {
	return !slices.ContainsFunc(f.guarded, func(all []int64) bool {
		return slices.ContainsFunc(slices.Concat(all[:guardWords], all[len(all)-guardWords:]), func(word int64) bool { return word != guardValue })
	})
}

// good returns an argument with which the call succeeds, as far as one process can tell.
func (f *fixture) good(name string, t reflect.Type) any {
	if k := f.kindOf(name, t); k != 0 && t.Kind() == reflect.Pointer && !f.is("_free|Wait$|Test$|Start$|Cancel|ecv$|commit|close|disconnect|finalize") {
		return object{kind: k}
	} else if k != 0 {
		return f.handle(k, false)
	}
	size := 1
	if f.is("(?i)neighbor") && (name == "recvbuf" || !f.is("gather")) {
		size = 2
	} else if f.is("ttach_buffer|Buffer_attach") {
		size = 256
	}
	switch t {
	case reflect.TypeFor[mpi.Buffer]():
		return mpi.Slice(f.words(size))
	case reflect.TypeFor[[]int64]():
		return f.words(max(size, 4))
	case reflect.TypeFor[[]byte]():
		return make([]byte, map[bool]int{true: 4, false: 32}[f.is("Abi")])
	case reflect.TypeFor[[]int]():
		n := map[bool]int{true: 2, false: 1}[f.is("(?i)neighbor")]
		return slices.Repeat([]int{f.integer(name)}, n)
	case reflect.TypeFor[mpi.Memory]():
		f.memory = append(f.memory, must(mpi.AllocMem(8, mpi.InfoNull)))
		return f.memory[0]
	case reflect.TypeFor[[][3]int]():
		return [][3]int{{0, 0, 1}}
	}
	return f.goodOfKind(name, t)
}

func (f *fixture) goodOfKind(name string, t reflect.Type) any {
	switch t.Kind() {
	case reflect.Int, reflect.Int64:
		return f.integer(name)
	case reflect.String:
		return f.text(name)
	case reflect.Pointer:
		return reflect.New(t.Elem()).Interface()
	case reflect.Slice:
		values := reflect.MakeSlice(t, 1, 1)
		values.Index(0).Set(f.adapt(f.good(name, t.Elem()), t.Elem(), t.Elem()))
		return values.Interface()
	case reflect.Func:
		return reflect.MakeFunc(t, func([]reflect.Value) (zeros []reflect.Value) {
			for out := range t.Outs() {
				zeros = append(zeros, reflect.Zero(out))
			}
			return zeros
		}).Interface()
	}
	return nil
}

func (f *fixture) integer(name string) int {
	switch {
	case name == "dest", name == "source":
		return mpi.ProcNull
	case name == "size" && f.is("ttach_buffer|Buffer_attach"):
		return 2048
	case matches("^(size|insize|outsize|logicalSize)$", name) && !f.is("darray"):
		return 8
	case matches("^(index|argvs)$", name) && f.is("Graph"):
		return 1
	case matches("(?i)root|rank|leader|tag|disp(l|$)|position|index|offset|start|coords|sources|destinations|edges|direction|assert|partition($|L|H)|^n$|^lb$", name):
		return 0
	}
	if value, ok := map[string]int{
		"amode": int(mpi.ModeCreate | mpi.ModeRdwr | mpi.ModeDeleteOnClose), "whence": int(mpi.SeekSet), "order": int(mpi.OrderC),
		"lockType": int(mpi.LockShared), "splitType": int(mpi.CommTypeShared), "typeclass": int(mpi.TypeclassInteger), "distribs": int(mpi.DistributeBlock),
	}[name]; ok {
		return value
	}
	return 1
}

func (f *fixture) text(name string) string {
	switch {
	case name == "datarep" && f.is("external"):
		return "external32"
	case name == "datarep" && f.is("set_view"):
		return "native"
	case name == "psetName":
		return "mpi://SELF"
	}
	return "name"
}

// adapt turns a value into an argument of type t, which guide explains.
func (f *fixture) adapt(value any, t, guide reflect.Type) reflect.Value {
	v := reflect.ValueOf(value)
	switch o, isObject := value.(object); {
	case value == nil:
		return reflect.Zero(t)
	case isObject && t.Kind() == reflect.Pointer:
		v = reflect.New(t.Elem())
		v.Elem().Set(f.adapt(o, t.Elem(), guide))
		return v
	case isObject && t.Kind() == reflect.Slice:
		element := f.adapt(o, t.Elem(), guide)
		if v = reflect.Append(reflect.Zero(t), element); f.is("(?i)neighbor") {
			v = reflect.Append(v, element)
		}
		return v
	case isObject && strings.HasPrefix(f.Package, "mpif"):
		return f.adapt(o.Number(o.kind), t, guide)
	case isObject:
		return reflect.ValueOf(o.Handle).Convert(t)
	case v.CanConvert(t):
		return v.Convert(t)
	case v.Kind() == reflect.Int:
		handle := reflect.New(t).Elem()
		handle.Field(0).Set(v)
		return handle
	case v.Kind() == reflect.Slice:
		return reflect.MakeSlice(t, v.Len(), v.Len())
	}
	// A status or a callback of mpif08 was made for mpif.
	return reflect.ValueOf(f.goodOfKind("", t))
}

// adopt takes over what a successful call made.
func (f *fixture) adopt(results, args []reflect.Value, guide reflect.Type) {
	if f.is("f2c|fromint") { // these find objects that belong to others
		return
	}
	for _, result := range results {
		if k := kinds[result.Type().Name()]; k != 0 {
			f.objects = append(f.objects, object{k, result.Convert(reflect.TypeFor[libmpi.Handle]()).Interface().(libmpi.Handle)})
		} else if memory, ok := result.Interface().(mpi.Memory); ok {
			f.memory = append(f.memory, memory)
		}
	}
	for i, arg := range args {
		if k := f.kindOf(f.Params[i], guide.In(i)); k != 0 && arg.Kind() == reflect.Pointer && !arg.IsNil() {
			if arg = arg.Elem(); arg.Kind() == reflect.Struct {
				arg = arg.Field(0)
			}
			f.objects = append(f.objects, object{k, libmpi.Numbered(k, int(arg.Int()))})
		}
	}
}

func (f *fixture) tearDown() {
	for _, o := range slices.Backward(f.objects) {
		if o.Valid() {
			f.free(o)
		}
	}
	for _, memory := range f.memory {
		_ = mpi.FreeMem(memory)
	}
	_, _ = mpi.BufferDetach()
}
