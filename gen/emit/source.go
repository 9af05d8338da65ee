package emit

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/dave/jennifer/jen"

	"github.com/mpigen/mpigen/gen/plan"
)

// A source is one Go file.
type source struct {
	*jen.File
	paths map[string]string
}

var qualified = regexp.MustCompile(`\b(libmpi|unsafe|mpi[tx]?|` + strings.Join(plan.RunTime, "|") + `)\.(\w+)`)

// code turns a fragment into jennifer's, which manages the imports for its qualified names.
func (s *source) code(fragment plan.Code) *jen.Statement {
	text, statement, done := string(fragment), jen.Null(), 0
	for _, at := range qualified.FindAllStringSubmatchIndex(text, -1) {
		if at[0] > done {
			statement.Op(text[done:at[0]])
		}
		statement.Qual(s.paths[text[at[2]:at[3]]], text[at[4]:at[5]])
		done = at[1]
	}
	if done < len(text) {
		statement.Op(text[done:])
	}
	return statement
}

func (s *source) codes(fragments []plan.Code) (codes []jen.Code) {
	for _, fragment := range fragments {
		codes = append(codes, s.code(fragment))
	}
	return codes
}

// vars declares parameters or results. Neighbours share their type.
func (s *source) vars(vars []plan.Var) (codes []jen.Code) {
	for i, v := range vars {
		if i+1 < len(vars) && vars[i+1].Type == v.Type {
			codes = append(codes, jen.Id(v.Name))
		} else {
			codes = append(codes, jen.Id(v.Name).Add(s.code(v.Type)))
		}
	}
	return codes
}

// declare starts a function.
func (s *source) declare(f *plan.Func) *jen.Statement {
	s.Line()
	s.doc(f.Doc...)
	statement := s.Func()
	if f.Receiver != nil {
		statement.Params(s.vars([]plan.Var{*f.Receiver})...)
	}
	if statement.Id(f.Name); len(f.TypeParams) > 0 {
		statement.Types(jen.Id(strings.Join(f.TypeParams, ", ")).Any())
	}
	statement.Params(s.vars(f.Params)...)
	if len(f.Results) == 1 {
		return statement.Add(s.code(f.Results[0].Type))
	}
	return statement.Params(s.vars(f.Results)...)
}

const commentWidth = 84

func prose(texts ...string) (paragraphs []plan.Paragraph) {
	for _, text := range texts {
		paragraphs = append(paragraphs, plan.Paragraph{Text: text})
	}
	return paragraphs
}

// margins gives what the first line of a paragraph starts with, and what the others do.
var margins = map[plan.Style][2]string{plan.Prose: {"//", "//"}, plan.Item: {"//   -", "//    "}, plan.Heading: {"// #", "//"}}

// doc writes a comment. Whatever a page says stays text: every line starts with
// "// ", and none with the one directive that may follow a space.
func (s *source) doc(paragraphs ...plan.Paragraph) {
	var lines []string
	for i, paragraph := range paragraphs {
		if i > 0 && (paragraph.Style != plan.Item || paragraphs[i-1].Style != plan.Item) {
			lines = append(lines, "//")
		}
		margin := margins[paragraph.Style]
		line := margin[0]
		for word := range strings.FieldsFuncSeq(strings.ToValidUTF8(paragraph.Text, " "), func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }) {
			if len(line)+len(word) >= commentWidth && len(line) > len(margin[0]) {
				lines, line = append(lines, line), margin[1]
			}
			if strings.HasPrefix(word, "+build") {
				word = `"` + word + `"`
			}
			line += " " + word
		}
		lines = append(lines, line)
	}
	s.Comment(strings.Join(lines, "\n"))
}
