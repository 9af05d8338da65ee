package vet

import (
	"go/ast"
	"go/types"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/mpigen/mpigen/gen/emit"
	"github.com/mpigen/mpigen/gen/plan"
	"github.com/mpigen/mpigen/specs"
)

// A procedure is what the checks know of a function that is called.
type procedure struct {
	name, mpiName          string
	collective, persistent bool
	// starts says that it starts an operation with a request. request is the index of that result, or -1.
	starts  bool
	request int
	// fails says that its last result is an error; ends, that it frees what it is called on.
	fails, ends bool
}

// planned has the functions of the generated packages, as "mpi.Comm.Send" or "mpif.MPI_SEND".
var planned = sync.OnceValue(func() map[string]procedure {
	checked := specs.Checked()
	whole := plan.New(slices.Collect(maps.Values(checked)), checked)
	byKey, byName := map[string]procedure{}, map[string]procedure{}
	has := func(vars []plan.Var, suffix string) bool {
		return slices.ContainsFunc(vars, func(v plan.Var) bool { return strings.HasSuffix(string(v.Type), suffix) })
	}
	key := func(f plan.Func) string {
		if f.Receiver == nil {
			return f.Package + "." + f.Name
		}
		receiver := strings.TrimPrefix(string(f.Receiver.Type), "*")
		return f.Package + "." + receiver[strings.LastIndexByte(receiver, '.')+1:] + "." + f.Name
	}
	for _, b := range whole.Bindings {
		p := procedure{
			mpiName: b.Covers[0], persistent: b.Persistent,
			// One that takes a group and a tag is collective over that group alone.
			collective: b.Collective && (!has(b.Params, "Group") || !slices.ContainsFunc(b.Params, func(v plan.Var) bool { return v.Name == "tag" })),
			starts:     has(b.Results, "Request") && (b.Collective || has(b.Params, "Buffer")),
			ends:       len(b.Params) == 0 && slices.Contains([]string{"Free", "Close", "Finalize", "Disconnect"}, b.Name),
		}
		byKey[key(b.Func)] = p
		for _, name := range b.Covers {
			byName[name] = p
		}
	}
	for _, w := range whole.Wrappers {
		byKey[key(w.Func)] = byName[w.Covers[0]]
	}
	return byKey
})

// isBindings also knows those that were generated into another module.
func isBindings(p *types.Package) bool {
	return p != nil && slices.Contains([]string{plan.Typed, plan.Extension, plan.Fortran, plan.F08}, p.Name()) &&
		(strings.HasPrefix(p.Path(), emit.Module+"/") || p.Scope().Lookup("Main") != nil || p.Scope().Lookup("MPI_SUCCESS") != nil)
}

// isHelper tells the packages that are written on the bindings.
func isHelper(p *types.Package) bool {
	return p != nil && path.Dir(p.Path()) == emit.Module && slices.Contains([]string{"value", "plain", "pool"}, p.Name())
}

// typeName returns the name of a type of the bindings, through any pointer, or "".
func typeName(t types.Type) string {
	if pointer, ok := types.Unalias(t).(*types.Pointer); ok {
		t = pointer.Elem()
	}
	if named, ok := types.Unalias(t).(*types.Named); ok && isBindings(named.Obj().Pkg()) {
		return named.Obj().Name()
	}
	return ""
}

// procedureOf returns nil for a call of anything else, and for none.
func (c checker) procedureOf(call *ast.CallExpr) *procedure {
	if call == nil {
		return nil
	}
	f := typeutil.StaticCallee(c.TypesInfo, call)
	if f == nil || !isBindings(f.Pkg()) && !isHelper(f.Pkg()) {
		return nil
	}
	signature, key := f.Signature(), f.Pkg().Name()+"."
	if signature.Recv() != nil {
		key += typeName(signature.Recv().Type()) + "."
	}
	p := planned()[key+f.Name()]
	if p.name, p.request = f.Name(), -1; isHelper(f.Pkg()) {
		// Those with a communicator and no tag involve all its ranks.
		params := slices.Collect(signature.Params().Variables())
		p.name = f.Pkg().Name() + "." + f.Name()
		p.collective = f.Pkg() != c.Pkg && slices.ContainsFunc(params, func(v *types.Var) bool { return typeName(v.Type()) == "Comm" }) &&
			!slices.ContainsFunc(params, func(v *types.Var) bool { return strings.HasSuffix(strings.ToLower(v.Name()), "tag") })
	}
	for i := range signature.Results().Len() {
		t := signature.Results().At(i).Type()
		if p.starts && typeName(t) == "Request" {
			p.request = i
		}
		p.fails = t.String() == "error"
	}
	return &p
}

// operand returns the receiver of a call, or else its argument for a parameter with one of some names.
func (c checker) operand(call *ast.CallExpr, names ...string) ast.Expr {
	signature := typeutil.StaticCallee(c.TypesInfo, call).Signature()
	if selector, ok := ast.Unparen(call.Fun).(*ast.SelectorExpr); ok && signature.Recv() != nil {
		return selector.X
	}
	for i := range min(signature.Params().Len(), len(call.Args)) {
		if slices.Contains(names, strings.ToLower(signature.Params().At(i).Name())) {
			return call.Args[i]
		}
	}
	return nil
}
