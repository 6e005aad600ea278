package message

import "strings"

// ShortPath spells a path as a person in the folder dir would: relative to it, or else from "~".
// In the home folder itself it keeps the "~", which tells the user's files from a project's.
func ShortPath(path, dir, home string) string {
	if rest, inside := strings.CutPrefix(path, dir+"/"); inside && dir != home {
		return rest
	}
	return FromHome(path, home)
}

// FromHome spells a path from "~" if it is the home folder or lies below it.
func FromHome(path, home string) string {
	if home != "" && home != "/" && strings.HasPrefix(path+"/", home+"/") {
		return "~" + path[len(home):]
	}
	return path
}
