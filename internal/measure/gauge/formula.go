package gauge

import (
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"

	"opsemu.example/opsemu/internal/design/keys"
	"opsemu.example/opsemu/internal/fault"
)

// A term is a value with the ends of its interval. What is not known is NaN.
type term struct{ value, low, high float64 }

func constant(x float64) term { return term{x, x, x} }

var unknown = constant(math.NaN())

var errDivision = fault.Input("it divides by zero").Advise("change the expression, or what it divides by")

// A formula is an arithmetic expression. Expr parses it, and it is evaluated here, so that it can
// call nothing and so that an interval passes through it.
type formula struct{ root ast.Node }

const arithmetic = "write numbers without units, names, + - * / ** and brackets, as in 3*switch.wavelengths + 1"

// maxFormula is the length of the longest formula, in bytes.
const maxFormula = 2000

func parseFormula(text string) (formula, error) {
	if len(text) > maxFormula {
		return formula{}, fault.Input("the expression is past the limit of %d characters", maxFormula).
			Advise("split it into several")
	}
	if strings.Contains(text, "//") || strings.Contains(text, "/*") { // Expr would take the rest for a comment
		return formula{}, fault.Input("%.60q is not arithmetic", text).Advise(arithmetic)
	}
	tree, err := parser.Parse(text)
	if syntax, ok := errors.AsType[*file.Error](err); ok {
		err = errors.New(syntax.Message)
	}
	if err != nil {
		return formula{}, fault.Input("cannot read %.60q (%.60v)", text, err).Advise(arithmetic)
	}
	return formula{tree.Node}, nil
}

// evaluate works the formula out, with what lookup gives for each name.
func (f formula) evaluate(lookup func(name string) (term, error)) (term, error) {
	if name, ok := nameOf(f.root); ok {
		return lookup(keys.Path(name))
	}
	switch node := f.root.(type) {
	case *ast.IntegerNode:
		return constant(float64(node.Value)), nil
	case *ast.FloatNode:
		return constant(node.Value), nil
	case *ast.UnaryNode:
		if node.Operator == "-" || node.Operator == "+" {
			return formula{&ast.BinaryNode{Operator: node.Operator, Left: &ast.IntegerNode{}, Right: node.Node}}.evaluate(lookup)
		}
	case *ast.BinaryNode:
		if operations[node.Operator] == nil {
			break
		}
		left, err := formula{node.Left}.evaluate(lookup)
		if err != nil {
			return unknown, err
		}
		right, err := formula{node.Right}.evaluate(lookup)
		if err != nil {
			return unknown, err
		}
		return apply(node.Operator, left, right)
	}
	return unknown, fault.Input("%.60q is not arithmetic", f.root.String()).Advise(arithmetic)
}

// nameOf returns the dotted name that a node spells, such as traffic.classes.0.load.
func nameOf(node ast.Node) (string, bool) {
	switch node := node.(type) {
	case *ast.IdentifierNode:
		return node.Value, true
	case *ast.MemberNode:
		outer, ok := nameOf(node.Node)
		switch step := node.Property.(type) {
		case *ast.StringNode:
			return outer + "." + step.Value, ok
		case *ast.IdentifierNode:
			return outer + "." + step.Value, ok
		case *ast.IntegerNode:
			return outer + "." + strconv.Itoa(step.Value), ok
		}
	}
	return "", false
}

var operations = map[string]func(a, b float64) float64{
	"+":  func(a, b float64) float64 { return a + b },
	"-":  func(a, b float64) float64 { return a - b },
	"*":  func(a, b float64) float64 { return a * b },
	"/":  func(a, b float64) float64 { return a / b },
	"**": math.Pow,
	"^":  math.Pow,
}

// apply is interval arithmetic: the result's interval holds every value that the operands' intervals
// allow. That is honest however the operands are correlated, since their errors at worst add up.
func apply(operator string, a, b term) (term, error) {
	operate := operations[operator]
	if operator == "/" && b.value == 0 {
		return unknown, errDivision
	}
	if math.IsNaN(a.value) || math.IsNaN(b.value) {
		return unknown, nil
	}
	t := term{value: operate(a.value, b.value), low: math.Inf(1), high: math.Inf(-1)}
	if !finite(t.value) {
		return unknown, fault.Input("%g %s %g is no finite number", a.value, operator, b.value).Advise("change the expression")
	}
	// An operation is at its extremes at the ends of an interval, or at 0 if that lies within it.
	for _, x := range []float64{a.low, min(max(a.low, 0), a.high), a.high} {
		for _, y := range []float64{b.low, min(max(b.low, 0), b.high), b.high} {
			t.low, t.high = min(t.low, operate(x, y)), max(t.high, operate(x, y))
		}
	}
	return t, nil
}
