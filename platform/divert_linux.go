package platform

import (
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"sandline/platform/internal/link"
)

func diverted() (Diversion, bool) {
	var stat unix.Stat_t
	if unix.Fstat(link.DivertedFD, &stat) != nil || stat.Size > 2*unix.PathMax {
		return Diversion{}, false
	}
	data := make([]byte, stat.Size)
	size, _ := unix.Pread(link.DivertedFD, data, 0)
	text, marked := strings.CutPrefix(string(data[:max(size, 0)]), link.DivertedMark)
	if !marked {
		return Diversion{}, false
	}
	unix.Close(link.DivertedFD)
	d := Diversion{Argv: slices.Clone(os.Args)}
	d.Note, d.Program, _ = strings.Cut(text, "\x00")
	d.Parent, _ = os.Readlink("/proc/" + strconv.Itoa(os.Getppid()) + "/exe")
	if len(d.Argv) > 0 && d.Argv[0] == link.DivertedProgram { // the caller used one string for both
		d.Argv[0] = d.Program
	}
	return d, true
}

func confined() bool {
	line, _ := os.ReadFile("/proc/1/cmdline")
	return strings.HasSuffix(string(line), "\x00"+link.InitArgument+"\x00")
}
