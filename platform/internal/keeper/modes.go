//go:build linux

package keeper

import (
	"strconv"

	"golang.org/x/sys/unix"

	"sandline/platform/internal/realfile"
)

// folderMode is a folder that leads to a denial. A program that cannot search it takes the settings
// in it for absent, so its owner must stay able to. The guard refuses such a change; without the
// guard it can only be undone.
type folderMode struct {
	inode uint64
	mode  uint32
}

const ownerCanEnter = unix.S_IRUSR | unix.S_IXUSR

// noteModes begins to watch the folders that are open now.
func (k *Keeper) noteModes(folders []string) {
	for _, dir := range folders {
		var stat unix.Stat_t
		if k.guards(dir) || unix.Lstat(dir, &stat) != nil || stat.Mode&ownerCanEnter != ownerCanEnter {
			continue
		}
		if k.modes[dir].inode != stat.Ino {
			k.watcher.watchMode(dir)
		}
		k.modes[dir] = folderMode{stat.Ino, stat.Mode & 0o7777}
	}
}

// restoreModes goes on until nothing changes, since one closed folder hides those inside it.
func (k *Keeper) restoreModes() {
	for range len(k.modes) {
		changed := false
		for dir, known := range k.modes {
			changed = known.restore(dir) || changed
		}
		if !changed {
			return
		}
	}
}

func (m folderMode) restore(dir string) (changed bool) {
	folder, err := realfile.Open(dir, unix.O_PATH, 0)
	if err != nil {
		return false
	}
	defer folder.Close()
	var stat unix.Stat_t
	if unix.Fstat(int(folder.Fd()), &stat) != nil || stat.Ino != m.inode || stat.Mode&ownerCanEnter == ownerCanEnter {
		return false
	}
	return unix.Chmod("/proc/self/fd/"+strconv.Itoa(int(folder.Fd())), m.mode) == nil
}
