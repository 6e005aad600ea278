package platform_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"sandline/platform"
)

// beside runs a script by turns without a sandbox and in one, and reports the
// median ratio of the times. Opening the sandbox is not counted.
func beside(b *testing.B, w *world, script string) {
	w.host(script) // warm the caches
	var ratios []float64
	var bare, inside time.Duration
	for b.Loop() {
		began := time.Now()
		w.host(script)
		first := time.Since(began)

		s := w.open()
		began = time.Now()
		_, err := s.Start(platform.Command{Argv: []string{"bash", "-ec", script}, Dir: w.project, Env: w.env()})
		if exit, waitErr := s.Wait(); err != nil || waitErr != nil || exit.Code != 0 {
			b.Fatal(err, waitErr, exit)
		}
		second := time.Since(began)
		s.Close()
		ratios, bare, inside = append(ratios, float64(second)/float64(first)), bare+first, inside+second
	}
	slices.Sort(ratios)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(bare.Seconds()*1000/float64(len(ratios)), "ms-bare")
	b.ReportMetric(inside.Seconds()*1000/float64(len(ratios)), "ms-guarded")
	b.ReportMetric(ratios[len(ratios)/2], "ratio")
}

// plant makes a tree of small files, twenty to a folder.
func plant(dir string, files, size int) {
	for index := range files {
		folder := fmt.Sprintf("%s/%d/%d", dir, index/1000, index/20)
		if index%20 == 0 {
			must(os.MkdirAll(folder, 0o755))
		}
		must(os.WriteFile(fmt.Sprintf("%s/%d.txt", folder, index), make([]byte, size), 0o644))
	}
}

func BenchmarkGoBuild(b *testing.B) {
	w := newWorld(b, platform.ModeGuard)
	root, err := exec.Command("go", "env", "GOROOT").Output()
	must(err)
	w.host(`echo 'module example' >go.mod; echo 'package main; import "fmt"; func main() { fmt.Println() }' >main.go`)
	// From nothing each time, and with the cache in the project, where every write is guarded.
	goTool := filepath.Join(strings.TrimSpace(string(root)), "bin", "go")
	beside(b, w, `GOCACHE=$PWD/cache GOTOOLCHAIN=local CGO_ENABLED=0 `+goTool+` build -buildvcs=false; rm -r cache example`)
}

func BenchmarkGitStatus(b *testing.B) {
	w := newWorld(b, platform.ModeGuard)
	plant(w.project, 50_000, 1)
	w.host(`git add -A; git -c gc.auto=0 commit -qm tree`)
	beside(b, w, `git status --short`)
}

func BenchmarkUnpackAndDelete(b *testing.B) {
	w := newWorld(b, platform.ModeGuard)
	plant(w.path("tree"), 5000, 2000)
	w.host(`tar -cf ../tree.tar tree; rm -r tree`)
	beside(b, w, `tar -xf ../tree.tar --no-same-owner; rm -r tree`)
}

func BenchmarkStart(b *testing.B) {
	for _, mode := range []platform.Mode{platform.ModeGuard, platform.ModeMounts} {
		b.Run(string(mode), func(b *testing.B) {
			w := newWorld(b, mode)
			for b.Loop() {
				w.start("true").finish()
			}
		})
	}
}

func BenchmarkStartWithGlob(b *testing.B) {
	w := newWorld(b, platform.ModeGuard)
	plant(w.project, 100_000, 0)
	w.hide("**/.env")
	for b.Loop() {
		w.start("true").finish()
	}
}
