package message

import "strings"

// ShortPath spells a path as a person in the folder dir would: relative to it, or else from "~".
// In the home folder itself it keeps the "~", which tells the user's files from a project's.
func ShortPath(path, dir, home string) string {
	if dir != home && dir != "/" {
		path = FromFolder(path, dir)
	}
	return FromHome(path, home)
}

// FromFolder spells a path relative to dir if it lies below it.
func FromFolder(path, dir string) string {
	return strings.TrimPrefix(path, strings.TrimSuffix(dir, "/")+"/")
}

// FromHome spells a path from "~" if it is the home folder or lies below it.
func FromHome(path, home string) string {
	if home != "" && home != "/" && strings.HasPrefix(path+"/", home+"/") {
		return "~" + path[len(home):]
	}
	return path
}
