//go:build linux

package linux

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"syscall"

	"golang.org/x/sys/unix"

	"sandline/platform/internal/realfile"
	"sandline/platform/plan"
	"sandline/policy/message"
)

// The host writes here with the user's full rights, at paths that the command chose. So it follows
// no symlink, and uses no temporary name, which the command could open and keep.

// compare fills in what each file holds now, and gives those that would change.
func compare(files []plan.FileChange) (changes []plan.FileChange, err error) {
	for index := range files {
		file := &files[index]
		if file.Before, err = contentOf(file.Path); err != nil {
			return nil, err
		}
		if file.Before != file.After {
			changes = append(changes, *file)
		}
	}
	return changes, nil
}

func contentOf(name string) (content plan.Content, err error) {
	file, err := realfile.Open(name, unix.O_PATH|unix.O_NOFOLLOW, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return plan.Content{}, nil
	} else if err != nil {
		return plan.Content{}, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return plan.Content{}, err
	}
	if content.Mode = plan.ModeOf(info.Mode()); content.Mode == plan.Symlink {
		content.Text, err = os.Readlink(name)
		return content, err
	}
	text, err := realfile.Read(name)
	return plan.Content{Mode: content.Mode, Text: string(text)}, err
}

// checkUnchanged keeps an edit that the user made while the question waited.
func checkUnchanged(files ...plan.FileChange) error {
	for _, file := range files {
		if now, err := contentOf(file.Path); err != nil || now != file.Before {
			return cmp.Or(err, message.New("git.changed-meanwhile", message.Text("path", file.Path)).Err())
		}
	}
	return nil
}

// installConfig fills the lock that the guard has made, and renames it as git would.
func installConfig(config plan.FileChange) error {
	model, bits := config.Path, fs.FileMode(0o666) // `git init` may have made it executable, to try the disk
	if config.Before.Mode == 0 {                   // git has just made the folder, under the user's umask
		model, bits = path.Dir(config.Path), 0o664
	}
	info, err := os.Lstat(model)
	if err = cmp.Or(err, checkUnchanged(config)); err != nil {
		return err
	}
	lock, err := realfile.Open(config.Path+".lock", unix.O_WRONLY|unix.O_TRUNC, 0)
	if err != nil {
		return err
	}
	_, err = lock.WriteString(config.After.Text)
	_ = lock.Chmod(info.Mode() & bits) // a disk that keeps no modes may refuse
	if err = cmp.Or(err, lock.Close()); err == nil {
		err = os.Rename(lock.Name(), config.Path)
	}
	if err != nil {
		os.Remove(lock.Name())
	}
	return err
}

// installFiles writes all the files, or else puts back those that it wrote.
func installFiles(files []plan.FileChange) error {
	if err := checkUnchanged(files...); err != nil {
		return err
	}
	for index, file := range files {
		if err := put(file.Path, file.After); err != nil {
			for _, written := range slices.Backward(files[:index+1]) {
				_ = put(written.Path, written.Before) // the first failure is the one to tell
			}
			return err
		}
	}
	return nil
}

func put(name string, content plan.Content) error {
	if content.Mode == 0 {
		return removeWithFolders(name)
	}
	if err := makeFolder(path.Dir(name)); err != nil {
		return err
	}
	// A file is rewritten in place where it can be, so that it is never absent and keeps its mount.
	flags, mode := unix.O_WRONLY|unix.O_TRUNC, fs.FileMode(0)
	if old, err := os.Lstat(name); err != nil || plan.ModeOf(old.Mode()) != content.Mode || content.Mode == plan.Symlink ||
		old.Mode()&0o200 == 0 || old.Sys().(*syscall.Stat_t).Nlink > 1 {
		_ = realfile.Remove(name, 0) // if it stays, making the new one fails
		flags, mode = unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL, content.Mode|0o022
	}
	if content.Mode == plan.Symlink {
		return realfile.InFolder(name, func(dir int, base string) error { return unix.Symlinkat(content.Text, dir, base) })
	}
	file, err := realfile.Open(name, flags, mode)
	if err != nil {
		return err
	}
	_, err = file.WriteString(content.Text)
	return cmp.Or(err, file.Close())
}

func makeFolder(name string) error {
	if _, err := os.Lstat(name); err == nil || name == "/" {
		return nil
	}
	return cmp.Or(makeFolder(path.Dir(name)), realfile.Mkdir(name))
}

// removeWithFolders also removes the folders that it leaves empty, as git does. A checkout's top never is.
func removeWithFolders(name string) error {
	if err := realfile.Remove(name, 0); err != nil {
		return err
	}
	for name = path.Dir(name); realfile.Remove(name, unix.AT_REMOVEDIR) == nil; {
		name = path.Dir(name)
	}
	return nil
}
