package runtest

import (
	"archive/zip"
	"bytes"
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"strings"

	"golang.org/x/mod/sumdb"
	"golang.org/x/mod/sumdb/dirhash"
	"golang.org/x/mod/sumdb/note"
)

func zipOf(files map[string]string) string {
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for name, text := range files {
		must(io.WriteString(must(archive.Create(name)), text))
	}
	must(0, archive.Close())
	return data.String()
}

// pythonBackend builds a wheel of app.py, so that a build needs nothing but this registry.
const pythonBackend = `import zipfile
def build_wheel(folder, config_settings=None, metadata_directory=None):
    name = "app-1-py3-none-any.whl"
    with zipfile.ZipFile(folder + "/" + name, "w") as wheel:
        wheel.write("src/app.py", "app.py")
        wheel.writestr("app-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: app\nVersion: 1\nRequires-Dist: dep\n")
        wheel.writestr("app-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr("app-1.dist-info/RECORD", "")
    return name
`

// registry serves one package, "dep", to npm, Go and pip. It gives Go's setting for its checksum database.
func (m *machine) registry() (handler http.HandlerFunc, goSumDB string) {
	m.write("package/package.json", `{"name": "dep", "version": "1.0.0"}`)
	m.write("package/index.js", "module.exports = 42")
	m.host("cd ..; tar czf dep.tgz package").succeeds()
	const goMod = "module example.com/dep\n"
	files := map[string]string{
		"/npm/dep.tgz":                m.read("dep.tgz"),
		"/go/example.com/dep/@v/list": "v1.0.0\n", "/go/example.com/dep/@v/v1.0.0.info": `{"Version": "v1.0.0"}`,
		"/go/example.com/dep/@v/v1.0.0.mod": goMod, "/go/sumdb/sum.example.com/supported": "",
		"/go/example.com/dep/@v/v1.0.0.zip": zipOf(map[string]string{
			"example.com/dep@v1.0.0/go.mod": goMod, "example.com/dep@v1.0.0/dep.go": "package dep\n\nconst Answer = 42\n",
		}),
		"/pip/dep/": `<!DOCTYPE html><a href="dep-1-py3-none-any.whl">dep</a>`,
		"/pip/dep/dep-1-py3-none-any.whl": zipOf(map[string]string{
			"dep.py": "ANSWER = 42\n", "backend.py": pythonBackend, "dep-1.dist-info/RECORD": "",
			"dep-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: dep\nVersion: 1\n",
			"dep-1.dist-info/WHEEL":    "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
		}),
	}
	m.write("dep.zip", files["/go/example.com/dep/@v/v1.0.0.zip"])
	sums := fmt.Sprintf("example.com/dep v1.0.0 %s\nexample.com/dep v1.0.0/go.mod %s\n", must(dirhash.HashZip(m.path("dep.zip"), dirhash.Hash1)),
		must(dirhash.Hash1([]string{"go.mod"}, func(string) (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(goMod)), nil })))
	signer, verifier, err := note.GenerateKey(rand.Reader, "sum.example.com")
	m.check(err)
	checksums := http.StripPrefix("/go/sumdb/sum.example.com", sumdb.NewServer(sumdb.NewTestServer(signer, func(_, _ string) ([]byte, error) { return []byte(sums), nil })))
	return func(w http.ResponseWriter, r *http.Request) {
		switch content, found := files[r.URL.Path]; {
		case found:
			w.Header().Set("Cache-Control", "max-age=600")
			_, _ = io.WriteString(w, content)
		case r.URL.Path == "/npm/dep":
			fmt.Fprintf(w, `{"name": "dep", "dist-tags": {"latest": "1.0.0"},
				"versions": {"1.0.0": {"name": "dep", "version": "1.0.0", "dist": {"tarball": "http://%s/npm/dep.tgz"}}}}`, r.Host)
		default:
			checksums.ServeHTTP(w, r) // it answers 404 to the rest
		}
	}, verifier
}
