package session

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"unicode"

	"sandline/policy/internal/config"
	"sandline/policy/internal/memo"
	"sandline/policy/internal/outside"
	"sandline/policy/internal/toolchain"
)

// A hook that misses a program or a list of rules often takes that for "nothing to check", and
// succeeds. So a closed home folder must not hide what its code names.

// needs lists the programs that a command's code names, with their installations. Code that neither
// a repository nor a command can have written also gets the single files that it names, and its packages.
func (k Known) needs(s *config.Settings, c outside.Command) (places []string) {
	programs := config.Derive(s, programsInHome)
	isOwn := counts(c.Item, false) && (c.Line.File.Embedded || k.Fixed(c.Line.File.Path))
	for _, text := range c.Texts() {
		if script := text.Script; script != nil {
			isOwn = isOwn && k.Fixed(script.Path) && !config.Within(s.Disk.Resolve(script.Path), s.Disk.Resolve(s.Dir))
			if isOwn {
				places = append(places, packagesAbove(s, script.Path)...)
			}
		}
		for _, word := range wordsIn(text) {
			if strings.HasPrefix(word, "~/") || path.IsAbs(word) {
				word = s.Locate("/", word)
			}
			if program := programs[word]; program != "" {
				places = append(places, withInstallation(s, program)...)
			} else if isOwn && config.Within(word, s.Home) && s.Disk.Exists(word) && !s.Disk.IsDir(word) && k.Fixed(word) {
				places = append(places, withInstallation(s, word)...)
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(places)))
}

func withInstallation(s *config.Settings, file string) []string {
	places := append(toolchain.InstallationOfProgram(s, file), file)
	if prefix := path.Dir(path.Dir(file)); s.Disk.Exists(prefix + "/pyvenv.cfg") { // its python is a link out of it
		places = append(places, prefix+"/bin", prefix+"/lib", prefix+"/pyvenv.cfg")
	}
	return places
}

// rememberedWords spares each start of a hook the splitting of a bundled script.
var rememberedWords memo.Files[[]string]

// wordsIn splits code of any language into names and paths, with "~/" for the home folder. It leaves
// out the comments, but for the line that names the interpreter. The result is shared.
func wordsIn(text outside.Text) []string {
	return rememberedWords.Get(text.Source, func(source string) []string {
		code := text.Code
		if first, _, _ := strings.Cut(source, "\n"); strings.HasPrefix(first, "#!") {
			code = first + "\n" + code
		}
		code = strings.NewReplacer(`"$HOME"/`, "~/", "${HOME}/", "~/", "$HOME/", "~/", ":-", " ").Replace(code)
		words := strings.FieldsFunc(code, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("\"'`;&|<>(){}[]=,!", r) })
		return slices.Clone(slices.Compact(slices.Sorted(slices.Values(words))))
	})
}

// homePrograms gives, by name, the programs that PATH finds in the home folder.
type homePrograms map[string]string

func programsInHome(s *config.Settings) homePrograms {
	programs, project := homePrograms{}, s.Disk.Resolve(cmp.Or(s.Repository.Root, s.Dir))
	for _, dir := range slices.Backward(toolchain.SearchPath(s)) {
		if !config.Within(dir, s.Home) || dir == s.Home || config.Within(s.Disk.Resolve(dir), project) {
			continue
		}
		entries, _ := s.Disk.ReadDir(dir)
		for _, entry := range entries {
			if !entry.IsDir() {
				programs[entry.Name()] = path.Join(dir, entry.Name())
			}
		}
	}
	return programs
}

// packagesAbove lists the folders in which Node looks for what a script imports.
func packagesAbove(s *config.Settings, script string) (folders []string) {
	if !slices.Contains([]string{".js", ".mjs", ".cjs", ".ts"}, path.Ext(script)) {
		return nil
	}
	for dir := range config.Upward(path.Dir(s.Disk.Resolve(script))) {
		folders = append(folders, path.Join(dir, "node_modules"), path.Join(dir, "package.json"))
	}
	return folders
}
