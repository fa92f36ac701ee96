package policy_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var (
	pureImport = regexp.MustCompile(
		`^(cmp|errors|fmt|iter|maps|math|reflect|regexp(/syntax)?|path|sort|slices|strconv|strings|sync|time|unicode|` +
			`encoding/(base64|binary|json)|hash/fnv|` +
			`k8s.io/api/.*|k8s.io/utils/ptr|k8s.io/apimachinery/pkg/(api/(equality|resource)|apis/meta/v1(/unstructured)?|labels|runtime|` +
			`selection|types|util/intstr|util/sets|util/validation(/field)?)|` +
			`github.com/jobverdict/jobverdict/(condition|finishtime|backoff|policy(/cause|/diagnose|/gang|/retry|/internal/(engine/(census|judge|memory)|` +
			`cron|event|finding|incident|index|indexset|jobspec|mark|matcher|note|oneline|output|owner|phrase|podstate|secret|` +
			`signal|window|words))?))$`)
	impureName = regexp.MustCompile(
		`^(time\.(Now|Since|Until|Sleep|After|AfterFunc|Tick|NewTimer|NewTicker|Local|LoadLocation)|(meta)?v1\.Now.*|fmt\.(F?[Pp]rint|F?[Ss]can).*)$`)
)

// constantIndex is the index of the phrase table. It is built once and only read, but Go has no constant arrays.
const constantIndex = "byOpening"

// impurities lists what a file has of the clock, I/O, logging, randomness, goroutines and global variables.
func impurities(t *testing.T, source []byte) (found []string) {
	file, err := parser.ParseFile(token.NewFileSet(), "", source, parser.SkipObjectResolution)
	if err != nil {
		t.Fatal(err)
	}
	for _, declaration := range file.Decls {
		if global, ok := declaration.(*ast.GenDecl); ok && global.Tok == token.VAR {
			for _, spec := range global.Specs {
				if name := spec.(*ast.ValueSpec).Names[0].Name; !strings.HasPrefix(name, "Err") && name != constantIndex {
					found = append(found, "var "+name)
				}
			}
		}
	}
	ast.Inspect(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.ImportSpec:
			if path, _ := strconv.Unquote(node.Path.Value); !pureImport.MatchString(path) {
				found = append(found, path)
			}
		case *ast.GoStmt:
			found = append(found, "go")
		case *ast.SelectorExpr:
			if pkg, ok := node.X.(*ast.Ident); ok && impureName.MatchString(pkg.Name+"."+node.Sel.Name) {
				found = append(found, pkg.Name+"."+node.Sel.Name)
			}
		}
		return true
	})
	return found
}

func TestTheLibraryIsPure(t *testing.T) {
	files := 0
	err := filepath.WalkDir("..", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && path != ".." &&
			(slices.Contains([]string{"examples", "docs", "policytest", "fixture"}, entry.Name()) || entry.Name()[0] == '.'):
			return filepath.SkipDir
		case strings.HasSuffix(path, ".go") && !strings.HasSuffix(path, "_test.go"):
			files++
			source, err := os.ReadFile(path)
			if found := impurities(t, source); len(found) > 0 {
				t.Errorf("%s has %v", path, found)
			}
			return err
		}
		return nil
	})
	if err != nil || files < 40 {
		t.Errorf("read %d files, %v", files, err)
	}
}

func TestImpurityIsFound(t *testing.T) {
	got := impurities(t,
		[]byte(
			`package bad; import ("os"; "time"; "k8s.io/client-go/rest"); var cache int; func f() { go fmt.Println(time.Now(), metav1.Now()) }`))
	if diff := cmp.Diff([]string{
		"var cache", "os", "k8s.io/client-go/rest", "go", "fmt.Println", "time.Now", "metav1.Now",
	}, got); diff != "" {
		t.Error(diff)
	}
}
