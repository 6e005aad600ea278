package platform_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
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

// BenchmarkOpensBesideWaiters reports how much 100 opens that wait on FIFOs slow the others.
func BenchmarkOpensBesideWaiters(b *testing.B) {
	w := newWorld(b, platform.ModeGuard)
	alone, crowded := w.shell(), newWorld(b, platform.ModeGuard).shell()
	crowded.check(`for n in {1..100}; do mkfifo p$n; echo >p$n & done; sleep 1`)
	var took [2]time.Duration
	for b.Loop() {
		for index, s := range []*session{alone, crowded} {
			began := time.Now()
			s.check(`for n in {1..2000}; do : >file; done`)
			took[index] += time.Since(began)
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(took[1])/float64(took[0]), "ratio")
}

// BenchmarkInterruptedOpens reports how many of 10,000 opens fail with EINTR in a program
// that handles SIGCHLD without SA_RESTART. That depends on the machine's load. With
// SANDLINE_BESIDE naming another sandline binary, it measures that too, by turns.
func BenchmarkInterruptedOpens(b *testing.B) {
	const loop = `use POSIX ':sys_wait_h';
		$SIG{CHLD} = sub { 1 while waitpid(-1, WNOHANG) > 0 };
		for my $n (1 .. 10000) {
			POSIX::_exit(0) if $n % 5 == 0 && !(fork // die $!);
			open my $file, '>', "file" . $n % 50 or $!{EINTR} ? $failed++ : die $!;
		}
		print $failed + 0`
	w := newWorld(b, platform.ModeGuard)
	must(os.WriteFile(w.path("loop.pl"), []byte(loop), 0o644))
	failed := map[string][]float64{}
	count := func(unit, output string) {
		number, err := strconv.ParseFloat(output, 64)
		must(err)
		failed[unit] = append(failed[unit], number)
	}
	for b.Loop() {
		output, _ := w.start("perl", "loop.pl").finish()
		count("EINTR", output)
		if other := os.Getenv("SANDLINE_BESIDE"); other != "" {
			count("EINTR-beside", w.host(`SANDLINE_MANAGED_DIR=$HOME CLAUDE_CODE_TMPDIR=$TMPDIR '`+other+`' run -- perl loop.pl 2>/dev/null`))
		}
	}
	b.ReportMetric(0, "ns/op")
	for unit, numbers := range failed {
		slices.Sort(numbers)
		b.ReportMetric(numbers[len(numbers)/2], unit)
		b.ReportMetric(numbers[len(numbers)-1], "worst-"+unit)
	}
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

// BenchmarkStartOnSharedLoopback reports the median time that sharing adds to a start.
func BenchmarkStartOnSharedLoopback(b *testing.B) {
	apart, shared := newWorld(b, platform.ModeGuard), newWorld(b, platform.ModeGuard)
	shared.shareLoopback()
	var added []time.Duration
	for b.Loop() {
		began := time.Now()
		apart.start("true").finish()
		between := time.Now()
		shared.start("true").finish()
		added = append(added, time.Since(between)-between.Sub(began))
	}
	slices.Sort(added)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(added[len(added)/2].Seconds()*1000, "ms-added")
}

func BenchmarkStartWithGlob(b *testing.B) {
	w := newWorld(b, platform.ModeGuard)
	plant(w.project, 100_000, 0)
	w.hide("**/.env")
	for b.Loop() {
		w.start("true").finish()
	}
}
