package platform_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"sandline/platform"
)

// readSaves is a file watcher that prints each file that it can read, with its name.
const readSaves = `const fs = require('fs')
fs.watch('.', (_, name) => { try { console.log(name, fs.readFileSync(name, 'utf8')) } catch {} })
process.stdin.on('end', process.exit).resume()
console.log('watching')`

// BenchmarkSavesRead counts how many saves of a hidden file a watcher reads before the mask is back.
func BenchmarkSavesRead(b *testing.B) {
	for _, save := range []struct {
		name, temporary string
		flushed         bool
	}{{"flushed", ".env.tmp", true}, {"unflushed", ".env.tmp", false}, {"unknown-name", "sed", false}} {
		b.Run(save.name, func(b *testing.B) {
			w := newWorld(b, platform.ModeGuard)
			w.secrets(`.env`)
			w.hide(".env", ".env.tmp*")
			s := w.start("node", "-e", readSaves)
			s.readUntil("watching\n")
			saves := 0
			for ; b.Loop(); saves++ {
				file, err := os.Create(w.path(fmt.Sprint(save.temporary, saves)))
				must(err)
				fmt.Fprintf(file, "save %d.", saves)
				if save.flushed {
					must(file.Sync())
				}
				must(file.Close())
				must(os.Rename(file.Name(), w.path(".env")))
				time.Sleep(40 * time.Millisecond)
			}
			output, _ := s.finish()
			b.ReportMetric(0, "ns/op")
			for unit, name := range map[string]string{"%-as-.env": ".env", "%-by-any-name": ""} {
				read := 0
				for number := range saves {
					read += min(strings.Count(output, fmt.Sprintf("%s save %d.", name, number)), 1)
				}
				b.ReportMetric(100*float64(read)/float64(saves), unit)
			}
		})
	}
}
