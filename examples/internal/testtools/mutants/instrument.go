package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// program is the library with every mutant in it.
type program struct {
	mutants []mutant
	dirs    []string
	// overlay has, for each path, the file that the compiler should read in its place.
	overlay map[string]string
	scratch string
	files   *token.FileSet
}

type mutant struct {
	description string
	// tests are those in which the mutant would give another value, with the quickest first. No other can notice it.
	tests []*test
}

// listed is what go list says of a package.
type listed struct {
	ImportPath, Name, Dir, Export string
	GoFiles                       []string
	DepOnly                       bool
}

func instrumentLibrary(scratch string) (*program, error) {
	output, err := exec.Command("go", "list", "-json", "-export", "-deps",
		"./backoff", "./condition", "./finishtime", "./policy/...").Output()
	if err != nil {
		return nil, fmt.Errorf("go list, which must run in the project's root: %w", err)
	}
	p, exports := &program{overlay: map[string]string{}, scratch: scratch, files: token.NewFileSet()}, map[string]string{}
	imports := importer.ForCompiler(p.files, "gc", func(path string) (io.ReadCloser, error) {
		return os.Open(exports[path])
	})
	for decoder := json.NewDecoder(bytes.NewReader(output)); decoder.More() && err == nil; {
		var pkg listed
		err = decoder.Decode(&pkg)
		exports[pkg.ImportPath] = pkg.Export
		if err == nil && !pkg.DepOnly && pkg.Name != "fixture" && pkg.Name != "policytest" {
			err = p.instrument(&pkg, imports)
		}
	}
	return p, err
}

func (p *program) instrument(pkg *listed, imports types.Importer) error {
	var files []*ast.File
	for _, name := range pkg.GoFiles {
		file, err := parser.ParseFile(p.files, filepath.Join(pkg.Dir, name), nil, parser.ParseComments)
		if err != nil {
			return err
		}
		files = append(files, file)
	}
	info := &types.Info{Types: map[ast.Expr]types.TypeAndValue{}}
	_, err := (&types.Config{Importer: imports}).Check(pkg.ImportPath, p.files, files, info)
	for _, file := range files {
		if path := p.files.File(file.Pos()).Name(); err == nil && !ast.IsGenerated(file) {
			var source []byte
			source, err = os.ReadFile(path)
			err = errors.Join(err, p.replace(path, p.rewrite(source, file, info)))
		}
	}
	p.dirs = append(p.dirs, pkg.Dir)
	return errors.Join(err, p.replace(filepath.Join(pkg.Dir, "zz_switches.go"), []byte("package "+pkg.Name+switches)))
}

func (p *program) replace(path string, source []byte) error {
	p.overlay[path] = filepath.Join(p.scratch, fmt.Sprint(len(p.overlay), ".go"))
	return os.WriteFile(p.overlay[path], source, 0o600)
}

// edit replaces the source from one position to another.
type edit struct {
	from, to token.Pos
	text     string
}

// rewrite turns each operator into a call of one of the switches.
// It leaves constant expressions alone, as those cannot call.
func (p *program) rewrite(source []byte, file *ast.File, info *types.Info) []byte {
	var edits []edit
	offset := p.files.File(file.Pos()).Offset
	add := func(at token.Pos, what string) int {
		where := p.files.Position(at)
		root, _ := os.Getwd() // Without it the path stays absolute.
		p.mutants = append(p.mutants, mutant{description: strings.TrimPrefix(where.String(), root+"/") + ": " + what})
		return len(p.mutants) - 1
	}
	wrap := func(node ast.Node, opening string) {
		edits = append(edits, edit{node.Pos(), node.Pos(), opening}, edit{node.End(), node.End(), ")"})
	}
	call := func(e *ast.BinaryExpr, function, what string) {
		wrap(e, fmt.Sprintf("%s(%d, %q, ", function, add(e.OpPos, e.Op.String()+what), e.Op))
		edits = append(edits, edit{e.OpPos, e.OpPos + token.Pos(len(e.Op.String())), ","})
	}
	ast.Inspect(file, func(node ast.Node) bool {
		if e, isExpression := node.(ast.Expr); isExpression && info.Types[e].Value != nil {
			return false
		}
		switch e := node.(type) {
		case *ast.BinaryExpr:
			switch e.Op {
			case token.EQL, token.NEQ:
				wrap(e, fmt.Sprintf("mutateTruth(%d, ", add(e.OpPos, e.Op.String()+" negated")))
			case token.LSS, token.LEQ, token.GTR, token.GEQ:
				wrap(e, fmt.Sprintf("mutateTruth(%d, ", add(e.OpPos, e.Op.String()+" negated")))
				call(e, "mutateBoundary", " with the other boundary")
			case token.ADD, token.SUB, token.MUL, token.QUO:
				if basic, isBasic := info.Types[e].Type.Underlying().(*types.Basic); isBasic && basic.Info()&types.IsNumeric != 0 {
					call(e, "mutateArithmetic", " inverted")
				}
			default:
			}
		case *ast.IncDecStmt:
			counter := source[offset(e.X.Pos()):offset(e.X.End())]
			text := fmt.Sprintf(" = mutateArithmetic(%d, %q, %s, 1)",
				add(e.TokPos, e.Tok.String()+" inverted"), e.Tok.String()[:1], counter)
			edits = append(edits, edit{e.TokPos, e.End(), text})
		}
		return true
	})
	slices.SortStableFunc(edits, func(a, b edit) int {
		return cmp.Or(cmp.Compare(a.from, b.from), cmp.Compare(a.to, b.to))
	})
	var rewritten []byte
	done := 0
	for _, e := range edits {
		rewritten, done = append(append(rewritten, source[done:offset(e.from)]...), e.text...), offset(e.to)
	}
	return append(rewritten, source[done:]...)
}

// switches is added to every package.
const switches = `
import ("cmp"; "os"; "strconv"; "sync")

var mutantOn, _ = strconv.Atoi(os.Getenv("MUTANT"))
var mutantLog = os.Getenv("MUTANT_LOG")
var mutantsLogged [1 << 14]sync.Once

// isMutated is called where the mutant would give another value. It logs that place once.
func isMutated(id int) bool {
	if mutantLog != "" {
		mutantsLogged[id].Do(func() {
			log, _ := os.OpenFile(mutantLog, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
			log.WriteString(strconv.Itoa(id) + " ")
			log.Close()
		})
	}
	return id == mutantOn
}

func mutateTruth(id int, truth bool) bool { return truth != isMutated(id) }

func mutateBoundary[T cmp.Ordered](id int, operator string, a, b T) bool {
	if a == b {
		return (len(operator) == 2) != isMutated(id)
	}
	return (operator[0] == '<' && a < b) || (operator[0] == '>' && a > b)
}

type mutantNumber interface {
	~int | ~int32 | ~int64 | ~uint8 | ~uint32 | ~uint64 | ~float64
}

func mutateArithmetic[T mutantNumber](id int, operator string, a, b T) T {
	switch on := isMutated(id); {
	case operator == "+" && !on, operator == "-" && on:
		return a + b
	case operator == "+", operator == "-":
		return a - b
	case (operator == "*") != on:
		return a * b
	}
	return a / b
}
`
