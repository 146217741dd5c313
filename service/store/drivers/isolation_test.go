package drivers_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"path/filepath"
	"reflect"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"grind/service/store"
	"grind/service/store/drivers"
)

// exception lets the files that match a pattern name a database server.
type exception struct {
	files, reason string
	// onlyInProse allows a name inside a sentence, but not as an identifier, an import or a text by itself.
	onlyInProse bool
}

func exceptions() []exception {
	return []exception{
		{files: "service/store/drivers/table.go", reason: "is the table"},
		{files: "service/store/names.go", reason: "has the values of the documented type store.Address"},
		{files: "service/custom/dialect.go", reason: "is the table of the languages that steps are written in"},
		{files: "service/custom/cql*.go", reason: "compiles one of those languages"},
		{files: "service/custom/step.go", reason: "has the field for a compiled statement in that language"},
		{files: "service/store/memcached/memcached.go", reason: "encodes its entries with the BSON library"},
		{
			files:  "sim/eventfile/csv*.go",
			reason: "reads the files that cqlsh exports, whatever store they are played on",
		},
		{files: "cmd/grind/run.go", reason: "has examples of commands", onlyInProse: true},
		{files: "cmd/grind/plan.go", reason: "has examples of commands", onlyInProse: true},
		{
			files: "reports/leaderboards.go", reason: "sets any store's boards against Cassandra's limits",
			onlyInProse: true,
		},
	}
}

// TestOnlyTheTableNamesADatabaseServer keeps a store to its own package and its line in the table. It reads the code
// of every file but the tests, and not the comments. What it looks for comes from the table, so it covers a new store.
func TestOnlyTheTableNamesADatabaseServer(t *testing.T) {
	const root = "../../.."
	servers := drivers.Where(store.Driver.IsDatabaseServer)
	names := namePattern(servers)
	homes := map[string]bool{}
	for _, d := range servers {
		homes[folderOf(d)] = true
	}
	needed := map[exception]bool{}
	err := filepath.WalkDir(root, func(file string, _ fs.DirEntry, err error) error {
		name := strings.TrimPrefix(filepath.ToSlash(file), root+"/")
		if err != nil || path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") || homes[path.Dir(name)] {
			return err
		}
		for _, found := range mentionsIn(t, file, nil, names) {
			if allowed, isAllowed := exceptionFor(name, found); isAllowed {
				needed[allowed] = true
			} else {
				t.Errorf("%s:%d names a store in %.80s: ask its store.Driver", name, found.line, found.text)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, e := range exceptions() {
		if !needed[e] {
			t.Errorf("%s no longer needs its exception, that it %s", e.files, e.reason)
		}
	}
}

func TestEveryWayToNameAStoreIsNoticed(t *testing.T) {
	names := namePattern(drivers.Where(store.Driver.IsDatabaseServer))
	for code, want := range map[string]int{
		`import _ "grind/service/store/mongo"`:       1,
		`var a = b == store.Cassandra`:               1,
		`var isScylla bool`:                          1,
		`var a = strings.HasPrefix(b, "cql://")`:     1,
		`var a = "needs MongoDB"`:                    1,
		`var a = b == store.Memory // not Cassandra`: 0,
		`var shareAmongOthers = "among others"`:      0,
	} {
		if got := mentionsIn(t, "planted.go", "package p\n"+code, names); len(got) != want {
			t.Errorf("in %s, found %v", code, got)
		}
	}
	if _, isAllowed := exceptionFor("cmd/grind/run.go", mention{text: `"mongo"`}); isAllowed {
		t.Error("an exception for prose lets a name through by itself")
	}
}

func TestThePackageOfDriverImportsNoDomain(t *testing.T) {
	files, _ := filepath.Glob("../*.go") // the pattern is well formed
	for _, file := range files {
		for _, found := range mentionsIn(t, file, nil, regexp.MustCompile(`^"grind/(service|sim|scenarios)`)) {
			if !strings.HasSuffix(file, "_test.go") {
				t.Errorf("%s imports %s", file, found.text)
			}
		}
	}
}

// namePattern matches a store's name or protocol at the start of a word, or of a part of a name in camel case.
func namePattern(servers []store.Driver) *regexp.Regexp {
	var patterns []string
	for _, d := range servers {
		for _, name := range append([]string{d.Name, string(d.Protocol)}, d.Schemes...) {
			rest := "(?i:" + regexp.QuoteMeta(name[1:]) + ")"
			patterns = append(patterns, `(^|[^A-Za-z])`+name[:1]+rest, strings.ToUpper(name[:1])+rest)
		}
	}
	return regexp.MustCompile(strings.Join(patterns, "|"))
}

// folderOf returns the folder of the package in which a driver connects.
func folderOf(d store.Driver) string {
	connect := runtime.FuncForPC(reflect.ValueOf(d.Connect).Pointer())
	file, _ := connect.FileLine(connect.Entry())
	return path.Join("service/store", path.Base(path.Dir(file)))
}

type mention struct {
	line int
	text string
}

// mentionsIn returns the identifiers, imports and texts that match. With a nil source, it reads the file.
func mentionsIn(t *testing.T, file string, source any, pattern *regexp.Regexp) (found []mention) {
	positions := token.NewFileSet()
	parsed, err := parser.ParseFile(positions, file, source, parser.SkipObjectResolution)
	if err != nil {
		t.Fatal(err)
	}
	for node := range ast.Preorder(parsed) {
		var text string
		switch node := node.(type) {
		case *ast.Ident:
			text = node.Name
		case *ast.BasicLit:
			text = node.Value
		}
		if pattern.MatchString(text) {
			found = append(found, mention{positions.Position(node.Pos()).Line, text})
		}
	}
	return found
}

func exceptionFor(file string, found mention) (exception, bool) {
	for _, e := range exceptions() {
		if matches, _ := path.Match(e.files, file); matches && (!e.onlyInProse || strings.Contains(found.text, " ")) {
			return e, true
		}
	}
	return exception{}, false
}
