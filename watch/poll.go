package watch

import "os"

// A stamp is what polling remembers of a file. It is nil for a missing one.
type stamp os.FileInfo

func stamps(paths []string) []stamp {
	var all []stamp
	for _, path := range paths {
		info, _ := os.Stat(path)
		all = append(all, info)
		if info == nil || !info.IsDir() {
			continue
		}
		entries, _ := os.ReadDir(path)
		for _, entry := range entries {
			info, _ := entry.Info()
			all = append(all, info)
		}
	}
	return all
}

func sameStamp(a, b stamp) bool {
	if a == nil || b == nil {
		return a == b
	}
	return os.SameFile(a, b) && a.Size() == b.Size() && a.Mode() == b.Mode() && a.ModTime().Equal(b.ModTime())
}
