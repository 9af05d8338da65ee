package vet

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"
)

// A function is the body of one, with what is known of its variables.
type function struct {
	checker
	body *ast.BlockStmt
	// ranks has, for each variable that holds the rank or a test of it, the communicator.
	ranks map[types.Object]ast.Expr
}

// inspect visits the nodes of one function, without those of the literals in it.
func inspect(node ast.Node, visit func(ast.Node)) {
	ast.Inspect(node, func(n ast.Node) bool {
		_, literal := n.(*ast.FuncLit)
		if n != nil && !literal {
			visit(n)
		}
		return !literal
	})
}

// checkBranches finds collectives that a test of the rank lets only some ranks reach.
func (c checker) checkBranches(body *ast.BlockStmt) {
	if body == nil {
		return
	}
	f := function{c, body, map[types.Object]ast.Expr{}}
	inspect(body, f.learnRanks)
	var tests []test
	inspect(body, func(node ast.Node) {
		for i, statement := range statements(node) {
			if t := f.testOf(statement, statements(node)[i+1:], node == body); t.comm != nil {
				tests = append(tests, t)
			}
		}
	})
	reported := map[*ast.CallExpr]bool{}
	for _, t := range tests {
		for _, call := range f.lopsided(t, tests) {
			if !reported[call] {
				reported[call] = true
				f.ReportRangef(call, "the collective %s is reached by only some ranks of %s, after the test of the rank at line %d",
					f.procedureOf(call).name, types.ExprString(t.comm), f.Fset.Position(t.at.Pos()).Line)
			}
		}
	}
}

func (f function) learnRanks(node ast.Node) {
	switch node := node.(type) {
	case *ast.AssignStmt:
		for i, target := range node.Lhs {
			if name, ok := target.(*ast.Ident); ok {
				f.ranks[f.TypesInfo.ObjectOf(name)] = nil
				if len(node.Rhs) == len(node.Lhs) {
					f.ranks[f.TypesInfo.ObjectOf(name)] = f.rankIn(node.Rhs[i])
				}
			}
		}
	case *ast.CallExpr:
		if p := f.procedureOf(node); p != nil && p.mpiName == "MPI_Comm_rank" && len(node.Args) >= 2 {
			f.ranks[f.root(node.Args[1])] = node.Args[0]
		}
	}
}

// rankIn returns the communicator whose rank an expression computes with, or nil.
func (f function) rankIn(e ast.Expr) ast.Expr {
	switch e := e.(type) {
	case *ast.Ident:
		return f.ranks[f.TypesInfo.ObjectOf(e)]
	case *ast.ParenExpr:
		return f.rankIn(e.X)
	case *ast.UnaryExpr:
		return f.rankIn(e.X)
	case *ast.BinaryExpr:
		if comm := f.rankIn(e.X); comm != nil {
			return comm
		}
		return f.rankIn(e.Y)
	case *ast.CallExpr:
		if p := f.procedureOf(e); p != nil && p.mpiName == "MPI_Comm_rank" {
			return f.operand(e)
		}
	}
	return nil
}

// A test is a statement that divides the ranks of a communicator among some sides.
type test struct {
	at    ast.Stmt
	comm  ast.Expr
	sides [][]ast.Stmt
}

// testOf gives the statements that follow a test to each side that does not leave.
func (f function) testOf(statement ast.Stmt, following []ast.Stmt, outermost bool) test {
	t := test{at: statement}
	switch s := statement.(type) {
	case *ast.IfStmt:
		t.comm, t.sides = f.rankIn(s.Cond), [][]ast.Stmt{s.Body.List, nil}
		if block, ok := s.Else.(*ast.BlockStmt); ok {
			t.sides[1] = block.List
		} else if s.Else != nil {
			t.sides[1] = []ast.Stmt{s.Else}
		}
	case *ast.SwitchStmt:
		t.comm = f.rankIn(s.Tag)
		complete := false
		for _, clause := range s.Body.List {
			clause := clause.(*ast.CaseClause)
			t.sides, complete = append(t.sides, clause.Body), complete || clause.List == nil
			for _, e := range clause.List {
				if t.comm == nil {
					t.comm = f.rankIn(e)
				}
			}
		}
		// Cases for ranks 0 and 1 may be all that there are.
		if !complete && len(t.sides) == 1 {
			t.sides = append(t.sides, nil)
		}
	}
	t.sides = slices.DeleteFunc(t.sides, f.givesUp)
	if slices.ContainsFunc(t.sides, leaves) {
		for i, side := range t.sides {
			if !leaves(side) {
				t.sides[i] = slices.Concat(side, following)
			}
		}
		if !outermost && slices.ContainsFunc(t.sides, func(side []ast.Stmt) bool { return !leaves(side) }) {
			t.comm = nil // more follows than is seen here
		}
	}
	return t
}

func leaves(side []ast.Stmt) bool {
	if len(side) == 0 {
		return false
	}
	switch side[len(side)-1].(type) {
	case *ast.ReturnStmt, *ast.BranchStmt:
		return true
	}
	return false
}

// givesUp reports whether a side only ends the job, or returns an error of its own making.
func (f function) givesUp(side []ast.Stmt) bool {
	if len(side) == 0 {
		return false
	}
	call, _ := callIn(side[len(side)-1])
	if result, ok := side[len(side)-1].(*ast.ReturnStmt); ok && len(result.Results) > 0 {
		last := result.Results[len(result.Results)-1]
		if call, _ = last.(*ast.CallExpr); call == nil {
			return len(side) == 1 && f.TypesInfo.Types[last].Type.String() == "error"
		}
	}
	if call == nil || typeutil.Callee(f.TypesInfo, call) == nil {
		return false
	}
	name := typeutil.Callee(f.TypesInfo, call).Name()
	return strings.HasPrefix(name, "Fatal") || slices.Contains([]string{"panic", "Exit", "Abort", "MPI_ABORT", "MPI_Abort", "Errorf", "New"}, name)
}

// collectives returns those on a communicator, and whether a call may hide others.
func (f function) collectives(side []ast.Stmt, comm ast.Expr) (calls []*ast.CallExpr, hidden bool) {
	for _, statement := range side {
		for node := range ast.Preorder(statement) {
			call, ok := node.(*ast.CallExpr)
			if !ok {
				continue
			}
			if p := f.procedureOf(call); p == nil {
				hidden = hidden || f.mayHide(call, comm)
			} else if p.collective && f.same(comm, f.operand(call, "comm", "commold")) {
				calls = append(calls, call)
			} else if p.collective {
				hidden = true // it may be the same communicator under another name
			}
		}
	}
	return calls, hidden
}

// mayHide reports whether a call may lead to the communicator.
func (f function) mayHide(call *ast.CallExpr, comm ast.Expr) bool {
	switch callee := typeutil.Callee(f.TypesInfo, call).(type) {
	case *types.Builtin:
		return false
	case *types.Func:
		// The standard library's import paths have no dot.
		standard := callee.Pkg() == nil || callee.Pkg() != f.Pkg && !strings.Contains(callee.Pkg().Path(), ".")
		return !standard || f.mentions(call, f.root(comm), nil) && callee.Pkg() != nil && !slices.Contains([]string{"fmt", "log", "testing"}, callee.Pkg().Path())
	}
	return !f.TypesInfo.Types[call.Fun].IsType()
}

// lopsided returns the collectives of t that have no counterpart on one of its sides, nor under another test.
func (f function) lopsided(t test, all []test) (found []*ast.CallExpr) {
	has := func(side []ast.Stmt, call *ast.CallExpr) bool {
		calls, hidden := f.collectives(side, t.comm)
		return hidden || slices.ContainsFunc(calls, func(other *ast.CallExpr) bool { return other != call && f.alike(call, other) })
	}
	for i, side := range t.sides {
		calls, _ := f.collectives(side, t.comm)
		for _, call := range calls {
			lacks := func(other []ast.Stmt) bool {
				calls, _ := f.collectives(other, t.comm)
				return !slices.Contains(calls, call) && !has(other, call)
			}
			elsewhere := slices.ContainsFunc(all, func(u test) bool {
				apart := u.at.End() <= t.at.Pos() || u.at.Pos() >= t.at.End()
				return apart && slices.ContainsFunc(u.sides, func(side []ast.Stmt) bool {
					calls, _ := f.collectives(side, t.comm)
					return slices.ContainsFunc(calls, func(other *ast.CallExpr) bool { return other != call && f.alike(call, other) })
				})
			})
			if !elsewhere && slices.ContainsFunc(slices.Delete(slices.Clone(t.sides), i, i+1), lacks) {
				found = append(found, call)
			}
		}
	}
	return found
}

func (f function) alike(a, b *ast.CallExpr) bool {
	p, q := f.procedureOf(a), f.procedureOf(b)
	return p.name == q.name || p.mpiName != "" && p.mpiName == q.mpiName
}
