//go:build linux

package linux

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"golang.org/x/sys/unix"

	"sandline/platform/internal/layout"
	"sandline/platform/internal/link"
	"sandline/platform/plan"
)

// program is one that runs outside the sandbox, to build it.
type program struct {
	path   string
	setuid bool
}

// findBubblewrap passes over any copy that a sandboxed command could have
// planted, since it would run outside the sandbox.
func findBubblewrap(chosen string, writable []string) (bubblewrap, error) {
	if chosen != "" {
		found, err := examine(chosen, writable)
		if err != nil {
			return bubblewrap{}, unusableBubblewrap(chosen, err)
		}
		return bubblewrap(found), nil
	}
	if found, ok := findProgram("bwrap", writable); ok {
		return bubblewrap(found), nil
	}
	return bubblewrap{}, thisMachine().missingBubblewrap()
}

func findProgram(name string, writable []string) (program, bool) {
	folders := []string{"/usr/bin", "/bin", "/usr/local/bin", "/run/current-system/sw/bin"}
	for _, folder := range append(folders, filepath.SplitList(os.Getenv("PATH"))...) {
		if found, err := examine(filepath.Join(folder, name), writable); err == nil {
			return found, true
		}
	}
	return program{}, false
}

func examine(name string, writable []string) (program, error) {
	if !filepath.IsAbs(name) {
		return program{}, fmt.Errorf("%q is not an absolute path", name)
	}
	real, err := filepath.EvalSymlinks(name)
	if err != nil {
		return program{}, err
	}
	info, err := os.Stat(real)
	if err != nil || !info.Mode().IsRegular() || unix.Access(real, unix.X_OK) != nil {
		return program{}, fmt.Errorf("%s is not a program", real)
	}
	folder, _ := filepath.EvalSymlinks(filepath.Dir(name)) // it resolved a moment ago
	// With all of / writable no copy is safer than another.
	narrow := slices.DeleteFunc(slices.Clone(writable), func(root string) bool { return root == "/" })
	for _, place := range []string{name, folder, real} {
		if layout.WithinAny(place, narrow) {
			return program{}, fmt.Errorf("sandboxed commands can write to %s", place)
		}
	}
	return program{real, info.Mode()&fs.ModeSetuid != 0 && os.Getuid() != 0}, nil
}

// bubblewrap is the program that makes the namespaces.
type bubblewrap program

// command is bubblewrap's own command line; the rest comes through argumentsFD.
func (b bubblewrap) command() []string {
	return []string{b.path, "--args", strconv.Itoa(argumentsFD), "/proc/self/fd/" + strconv.Itoa(link.InitBinaryFD), link.InitArgument}
}

const argumentsFD = link.InitBinaryFD + 1

// namespaceArguments leave out the network, which a sandbox may share.
func namespaceArguments() []string {
	return []string{"--unshare-user", "--unshare-pid", "--unshare-ipc", "--as-pid-1", "--die-with-parent", "--chdir", "/", "--cap-drop", "ALL"}
}

// arguments also lists the folders that closeMask could not close.
func (b bubblewrap) arguments(mounts []layout.Mount, linux plan.Linux) (arguments, crowded []string) {
	arguments = namespaceArguments()
	if !b.setuid { // which refuses to pass any on
		// For init alone: to mount, join its mounts, read trapped calls, and drop all four.
		for _, capability := range []string{"CAP_SYS_ADMIN", "CAP_SYS_CHROOT", "CAP_SYS_PTRACE", "CAP_SETPCAP"} {
			arguments = append(arguments, "--cap-add", capability)
		}
	}
	if len(mounts) == 0 || mounts[0].Path != "/" {
		mounts = append([]layout.Mount{{Path: "/", Access: layout.ReadOnly, Folder: true}}, mounts...)
	}
	arguments = append(append(arguments, mountArguments(mounts[0])...), "--dev", "/dev")
	if linux.HostProc {
		arguments = append(arguments, "--ro-bind", "/proc", "/proc")
	} else {
		arguments = append(arguments, "--proc", "/proc")
		if os.Getuid() == 0 {
			// Root may change the kernel's settings by ownership alone, with no capability.
			arguments = append(arguments, "--ro-bind", "/proc/sys", "/proc/sys")
		}
	}
	for _, mount := range mounts[1:] {
		arguments = append(arguments, mountArguments(mount)...)
	}
	for _, bind := range linux.Binds {
		arguments = append(arguments, bindArguments(bind)...)
	}
	// Last, as what is reopened or bound needs mount points.
	for index, mount := range mounts {
		if mount.Closed {
			closing, ok := closeMask(mount.Path, mountsBelow(mounts, index))
			if arguments = append(arguments, closing...); !ok {
				crowded = append(crowded, mount.Path)
			}
		}
		if mount.Access == layout.Masked && mount.Folder {
			arguments = append(arguments, "--remount-ro", mount.Path)
		}
	}
	return arguments, crowded
}

func mountArguments(mount layout.Mount) []string {
	switch {
	case mount.Target != "" && mount.Access == layout.Masked:
		return []string{"--symlink", mount.Target, mount.Path}
	case mount.Target != "":
		return nil // bubblewrap would follow it; init pins it
	case mount.Access == layout.ReadWrite:
		return []string{"--bind", mount.Path, mount.Path}
	case mount.Access == layout.ReadOnly:
		// If it has just gone, init finds out and decides.
		return []string{"--ro-bind-try", mount.Path, mount.Path}
	case mount.Folder:
		return []string{"--tmpfs", mount.Path}
	default:
		return []string{"--ro-bind", layout.MaskDevice, mount.Path} // without device access, so opening it fails
	}
}
