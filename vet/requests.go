package vet

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/types/typeutil"
)

// root returns the variable that an expression such as &s.rows[2] is part of.
func (c checker) root(e ast.Expr) types.Object {
	switch e := e.(type) {
	case *ast.Ident:
		return c.TypesInfo.ObjectOf(e)
	case *ast.SelectorExpr:
		return c.root(e.X)
	case *ast.IndexExpr:
		return c.root(e.X)
	case *ast.UnaryExpr:
		return c.root(e.X)
	case *ast.StarExpr:
		return c.root(e.X)
	case *ast.ParenExpr:
		return c.root(e.X)
	}
	return nil
}

// same reports whether two expressions are one variable or field. With an index, the text does not tell.
func (c checker) same(a, b ast.Expr) bool {
	switch a := a.(type) {
	case *ast.Ident:
		b, ok := b.(*ast.Ident)
		return ok && c.TypesInfo.ObjectOf(a) == c.TypesInfo.ObjectOf(b)
	case *ast.SelectorExpr:
		b, ok := b.(*ast.SelectorExpr)
		return ok && a.Sel.Name == b.Sel.Name && c.same(a.X, b.X)
	}
	return false
}

func (c checker) isBuiltin(call *ast.CallExpr, names ...string) bool {
	builtin, ok := typeutil.Callee(c.TypesInfo, call).(*types.Builtin)
	return ok && slices.Contains(names, builtin.Name())
}

// memoryOf returns the variable that an argument stands for as a whole, or nil. A part
// of one, or one with a datatype of its own, may leave the rest free to be written.
func (c checker) memoryOf(argument ast.Expr) ast.Expr {
	call, _ := argument.(*ast.CallExpr)
	if p := c.procedureOf(call); p == nil || p.name != "Slice" && p.name != "Ptr" {
		return nil
	}
	switch e := call.Args[0].(type) {
	case *ast.UnaryExpr:
		return e.X
	case *ast.SliceExpr:
		if e.Low == nil && e.High == nil {
			return e.X
		}
	}
	return call.Args[0]
}

// An operation is one that a statement has started.
type operation struct {
	*procedure
	line    int
	request ast.Expr
	// holders are the variables through which it may be completed.
	holders []types.Object
	buffers []ast.Expr
}

// checkRequests follows each operation that a statement starts, through the statements after it.
func (c checker) checkRequests(list []ast.Stmt) {
	for i, statement := range list {
		if branch, ok := statement.(*ast.IfStmt); ok && branch.Init != nil {
			statement = branch.Init
		}
		call, targets := callIn(statement)
		p := c.procedureOf(call)
		if p == nil || !p.starts || p.persistent {
			continue
		}
		o := &operation{procedure: p, line: c.Fset.Position(call.Pos()).Line}
		if p.request < 0 {
			o.request = c.operand(call, "request")
		} else if targets != nil {
			o.request = targets[p.request]
		}
		for _, argument := range call.Args {
			if memory := c.memoryOf(argument); memory != nil {
				o.buffers = append(o.buffers, memory)
			}
		}
		if holder := c.root(o.request); holder != nil && !c.mentions(list[i], holder, statement) {
			o.holders = []types.Object{holder}
			_ = slices.ContainsFunc(list[i+1:], func(s ast.Stmt) bool { return c.follow(o, s) })
		}
	}
}

// mentions reports whether a variable occurs in a node, outside one part of it.
func (c checker) mentions(node ast.Node, variable types.Object, except ast.Node) (found bool) {
	ast.Inspect(node, func(n ast.Node) bool {
		if name, ok := n.(*ast.Ident); ok && c.TypesInfo.ObjectOf(name) == variable {
			found = true
		}
		return n != except && !found
	})
	return found
}

// follow looks at one more statement, and reports whether the operation may be over after it.
func (c checker) follow(o *operation, statement ast.Stmt) (over bool) {
	if call, targets := callIn(statement); call != nil && len(targets) > 0 {
		switch p := c.procedureOf(call); {
		case p != nil && p.request >= 0 && len(o.holders) == 1 && c.same(targets[p.request], o.request):
			c.ReportRangef(targets[p.request], "the request of %s at line %d is overwritten before anything waits for it", o.name, o.line)
			return true
		case c.isBuiltin(call, "append") && c.root(targets[0]) != nil && c.mentions(call, o.holders[0], nil):
			o.holders = append(o.holders, c.root(targets[0]))
			return false
		}
	}
	// A loop may come to its writes after its wait.
	if c.mayComplete(o, statement) {
		return true
	}
	ast.Inspect(statement, func(node ast.Node) bool {
		if _, later := node.(*ast.FuncLit); over || later {
			return false
		}
		for _, target := range c.written(node) {
			over = over || c.checkWrite(o, target)
		}
		return true
	})
	return over
}

func (c checker) mayComplete(o *operation, statement ast.Stmt) bool {
	for node := range ast.Preorder(statement) {
		switch node := node.(type) {
		case *ast.Ident:
			if slices.Contains(o.holders, c.TypesInfo.ObjectOf(node)) && !c.startsAnother(o, statement) {
				return true
			}
		case *ast.CallExpr:
			// A closure or a function of this package may know the request; a window's synchronization needs none.
			f := typeutil.Callee(c.TypesInfo, node)
			function, declared := f.(*types.Func)
			_, variable := f.(*types.Var)
			global := o.holders[0].Parent() == c.Pkg.Scope()
			if variable || declared && (global && function.Pkg() == c.Pkg || function.Signature().Recv() != nil && typeName(function.Signature().Recv().Type()) == "Win") {
				return true
			}
		}
	}
	return false
}

// startsAnother reports whether a statement only stores a further request beside o's, as in requests[1], err = ...
func (c checker) startsAnother(o *operation, statement ast.Stmt) bool {
	call, targets := callIn(statement)
	p := c.procedureOf(call)
	return p != nil && p.request >= 0 && targets != nil && slices.Contains(o.holders, c.root(targets[p.request]))
}

// written returns what a node writes. For copy and clear, that is an element of their argument.
func (c checker) written(node ast.Node) []ast.Expr {
	switch node := node.(type) {
	case *ast.AssignStmt:
		return node.Lhs
	case *ast.IncDecStmt:
		return []ast.Expr{node.X}
	case *ast.CallExpr:
		if c.isBuiltin(node, "copy", "clear") {
			target := node.Args[0]
			if part, ok := target.(*ast.SliceExpr); ok {
				target = part.X
			}
			return []ast.Expr{&ast.IndexExpr{X: target, Lbrack: token.NoPos, Rbrack: node.End()}}
		}
	}
	return nil
}

// checkWrite reports whether the operation need not be followed further.
func (c checker) checkWrite(o *operation, target ast.Expr) bool {
	for _, buffer := range o.buffers {
		whole := c.same(target, buffer)
		switch c.TypesInfo.TypeOf(buffer).Underlying().(type) {
		case *types.Slice, *types.Pointer:
			if whole {
				return true // the name now stands for other memory
			}
		}
		if whole || c.within(target, buffer) {
			c.Reportf(target.Pos(), "%s is written while the %s at line %d may still use it; wait for the request first", types.ExprString(buffer), o.name, o.line)
			return true
		}
		if c.within(buffer, target) {
			return true
		}
	}
	return false
}

func (c checker) within(part, whole ast.Expr) bool {
	switch part := part.(type) {
	case *ast.IndexExpr:
		return c.same(part.X, whole) || c.within(part.X, whole)
	case *ast.SelectorExpr:
		return c.same(part.X, whole) || c.within(part.X, whole)
	case *ast.StarExpr:
		return c.same(part.X, whole)
	}
	return false
}
