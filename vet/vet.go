// Package vet finds mistakes with MPI in Go source. It is behind "mpigen vet", and its
// [Analyzer] also runs under go vet's -vettool, golangci-lint and gopls.
//
// It reports only what the source of one function shows: a request that is dropped, a
// buffer written between its start and its wait, a collective on one side of a test of the
// rank, a deferred Finalize, and an ignored error of a collective.
package vet

import (
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/analysis"
)

// Analyzer reports the mistakes.
var Analyzer = &analysis.Analyzer{
	Name: "mpigen",
	Doc:  "find mistakes with MPI: dropped requests, buffers written too early, collectives that not all ranks reach",
	URL:  "https://github.com/mpigen/mpigen/blob/main/docs/debugging.md#before-running",
	Run:  run,
}

// A checker looks at one package.
type checker struct{ *analysis.Pass }

func run(pass *analysis.Pass) (any, error) {
	if !slices.ContainsFunc(pass.Pkg.Imports(), func(p *types.Package) bool { return isBindings(p) || isHelper(p) }) {
		return nil, nil
	}
	c := checker{pass}
	for _, file := range pass.Files {
		if ast.IsGenerated(file) {
			continue
		}
		for node := range ast.Preorder(file) {
			switch node := node.(type) {
			case *ast.FuncDecl:
				c.checkBranches(node.Body)
			case *ast.FuncLit:
				c.checkBranches(node.Body)
			case *ast.DeferStmt:
				c.checkDefer(node)
			case *ast.ExprStmt, *ast.AssignStmt:
				c.checkResults(node)
			}
			c.checkRequests(statements(node))
		}
	}
	return nil, nil
}

// statements returns those of a block or a case.
func statements(node ast.Node) []ast.Stmt {
	switch node := node.(type) {
	case *ast.BlockStmt:
		return node.List
	case *ast.CaseClause:
		return node.Body
	case *ast.CommClause:
		return node.Body
	}
	return nil
}

// callIn returns the call that a statement consists of, and what its results are assigned to.
func callIn(statement ast.Node) (call *ast.CallExpr, targets []ast.Expr) {
	switch s := statement.(type) {
	case *ast.ExprStmt:
		call, _ = ast.Unparen(s.X).(*ast.CallExpr)
	case *ast.AssignStmt:
		if len(s.Rhs) == 1 {
			call, _ = ast.Unparen(s.Rhs[0]).(*ast.CallExpr)
		}
		targets = s.Lhs
	}
	return call, targets
}

func isBlank(e ast.Expr) bool {
	name, ok := e.(*ast.Ident)
	return ok && name.Name == "_"
}

func (c checker) checkResults(statement ast.Node) {
	call, targets := callIn(statement)
	p := c.procedureOf(call)
	switch {
	case p == nil:
	case p.request >= 0 && (targets == nil || isBlank(targets[p.request])):
		c.ReportRangef(call, "the request of %s is dropped, so nothing can wait for it", p.name)
	// A lone "_ =" is Go's way to say that an error is ignored on purpose.
	case p.collective && p.fails && !p.ends && (targets == nil || len(targets) > 1 && isBlank(targets[len(targets)-1]) && !isBlank(targets[0])):
		c.ReportRangef(call, "the error of the collective %s is ignored; a rank that goes on after it is out of step with the others", p.name)
	}
}

func (c checker) checkDefer(deferred *ast.DeferStmt) {
	calls := []*ast.CallExpr{deferred.Call}
	if literal, ok := deferred.Call.Fun.(*ast.FuncLit); ok {
		// After a branch, the function may have dealt with a failure.
		for _, statement := range literal.Body.List {
			branch, isBranch := statement.(*ast.IfStmt)
			if isBranch {
				statement = branch.Init
			}
			call, _ := callIn(statement)
			if calls = append(calls, call); isBranch {
				break
			}
		}
	}
	for _, call := range calls {
		if p := c.procedureOf(call); p != nil && p.mpiName == "MPI_Finalize" {
			c.ReportRangef(call, "a deferred %s also runs when this rank fails, and then waits for ranks that wait for this one; use mpi.Main", p.name)
		}
	}
}
