package setup

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"sandline/policy/credential"
	"sandline/policy/internal/amend"
	"sandline/policy/internal/config"
	"sandline/policy/internal/example"
	"sandline/policy/internal/gitconfig"
	"sandline/policy/internal/grant"
	"sandline/policy/internal/outside"
	"sandline/policy/internal/ownfile"
	"sandline/policy/internal/rule"
	"sandline/policy/internal/toolchain"
	"sandline/policy/message"
)

const denyReadKey, homeEntry = "sandbox.filesystem.denyRead", "~/"

// openHome takes back the denial of closeHome.
func openHome(f *config.File) amend.Change {
	return amend.Change{Edit: func(d *config.Draft) {
		for _, entry := range f.Value(denyReadKey).List() {
			if entry.Text() == homeEntry {
				d.Remove(entry)
			}
		}
	}}
}

// closeHome hides the home folder from commands, and opens again what they need of it. That list is
// true of this machine alone, so both go to the local settings.
func closeHome(s *config.Settings, f *config.File) amend.Change {
	if config.Within(s.Home, s.Dir) || s.Home == "" {
		return amend.Change{}
	}
	clean, withSecrets := settingsOfTools(s)
	needed := withinHome(s, slices.Concat(neededByProject(s), toolchain.InstalledIn(s), neededByGit(s), neededByClaude(s), clean))
	if typed := projectAsTyped(s); typed != "" && !slices.ContainsFunc(needed, func(place string) bool { return config.Within(typed, place) }) {
		needed = append(needed, typed)
	}
	var change amend.Change
	var entries []string
	for _, place := range needed {
		entry := "~" + place[len(s.Home):]
		entries, change.Grants = append(entries, entry), append(change.Grants, ownfile.Claim(readKey, entry))
	}
	change.Edit = func(d *config.Draft) {
		d.Append(f, denyReadKey, homeEntry)
		for _, entry := range entries {
			d.Append(f, readKey, entry)
		}
	}
	closed := amend.After(s, change.Edit)
	before, after := sandboxOf(s, true).Files(), sandboxOf(closed, true).Files()
	for _, place := range needed {
		if before.Read(place).Allowed() && !after.Read(place).Allowed() {
			return noteOnly(message.New("setup.home-left-open", message.Text("file", s.Short(f.Path)), message.Text("path", s.Short(place))))
		}
	}
	change.Notes = append([]message.Message{message.New("setup.home-closed")}, notesOnSiblings(closed)...)
	if len(withSecrets) > 0 {
		files := message.Each(withSecrets, func(file string) message.Message { return message.Verbatim(s.Short(file)) })
		change.Notes = append(change.Notes, message.New("setup.holds-secret", message.ShortList("files", files)))
	}
	return change
}

// withinHome gives the fewest entries that open the places. A link needs one for itself and one for
// its target. No folder that many programs share is opened, and nothing that the user has denied.
func withinHome(s *config.Settings, places []string) (entries []string) {
	var all []string
	for _, place := range places {
		if link := firstLink(s, place); link != "" && link != place {
			all = append(all, link, s.Disk.Resolve(link))
		}
		all = append(all, place, s.Disk.Resolve(place))
	}
	realHome, files := s.Disk.Resolve(s.Home), sandboxOf(s, true).Files()
	for i, place := range all {
		if config.Within(place, realHome) {
			all[i] = s.Home + place[len(realHome):]
		}
	}
	slices.SortFunc(all, func(a, b string) int { return strings.Compare(a+"/", b+"/") })
	for _, place := range all {
		covered := len(entries) > 0 && config.Within(place, entries[len(entries)-1])
		denial := files.Read(place)
		denied := !denial.Allowed() && denial.Value.Set() && denial.Value.Text() != homeEntry
		if config.Within(place, s.Home) && !covered && !denied && !isSharedFolder(s, place) && !strings.ContainsAny(place[len(s.Home):], "*?[") {
			entries = append(entries, place)
		}
	}
	return entries
}

// firstLink finds the symbolic link nearest to the home folder on the way from there to a place, or "".
func firstLink(s *config.Settings, place string) (link string) {
	for p := range config.Upward(place) {
		if p != s.Home && config.Within(p, s.Home) && s.Disk.Resolve(p) != path.Join(s.Disk.Resolve(path.Dir(p)), path.Base(p)) {
			link = p
		}
	}
	return link
}

// neededByProject is the whole repository, since the local settings also hold in its subfolders and worktrees.
func neededByProject(s *config.Settings) []string {
	repo := s.Repository
	if repo.Root == "" || config.Within(s.Home, repo.Root) {
		return nil
	}
	return []string{repo.Root, repo.MainRoot, repo.CommonDir}
}

// projectAsTyped gives the project's path in the home folder by way of a link, such as ~/code, if the
// user came that way. Their scripts and editors use that path too.
func projectAsTyped(s *config.Settings) string {
	pwd, _ := s.Getenv("PWD")
	for dir := range config.Upward(path.Clean(pwd)) {
		if path.IsAbs(dir) && firstLink(s, dir) != "" && s.Disk.Resolve(dir) == s.Disk.Resolve(s.Top()) && !strings.ContainsAny(dir, "*?[") {
			return dir
		}
	}
	return ""
}

// neededByGit lists the user's configuration of git, and the files that it names.
func neededByGit(s *config.Settings) (places []string) {
	xdg, _ := s.Getenv("XDG_CONFIG_HOME")
	if !path.IsAbs(xdg) {
		xdg = path.Join(s.Home, ".config")
	}
	global, _ := s.Getenv("GIT_CONFIG_GLOBAL")
	files := []string{path.Join(s.Home, ".gitconfig"), xdg + "/git/config", global}
	places = []string{xdg + "/git/ignore", xdg + "/git/attributes"}
	for i := 0; i < len(files); i++ {
		text, _ := s.Disk.ReadFile(files[i])
		for _, setting := range gitconfig.Parse(text) {
			target := config.Abs(path.Dir(files[i]), strings.Replace(setting.Value, "~/", s.Home+"/", 1))
			switch key := setting.Key; {
			case strings.HasPrefix(key, "include") && strings.HasSuffix(key, ".path") && !slices.Contains(files, target):
				files = append(files, target)
			case slices.Contains([]string{"core.excludesfile", "core.attributesfile", "core.hookspath", "commit.template", "init.templatedir",
				"mailmap.file", "http.sslcainfo", "gpg.ssh.allowedsignersfile"}, key) && (setting.Value + " ")[0] != '.':
				places = append(places, target)
			}
		}
	}
	return slices.DeleteFunc(append(places, files...), func(p string) bool { return !config.IsAbs(p) || !s.Disk.Exists(p) })
}

// neededByClaude lists what Claude Code's shell reads at each command, what people write for it, and
// the programs of the user's own hooks and servers, which run inside under "sandline claude".
func neededByClaude(s *config.Settings) (places []string) {
	for _, name := range append(grant.SharedEntries(s), "shell-snapshots", "plugins") {
		file := path.Join(s.ConfigDir, name)
		if !strings.HasSuffix(name, ".json") && s.Disk.Exists(file) || slices.Contains([]string{"shell-snapshots", "skills", "plugins", "hooks"}, name) {
			places = append(places, file)
		}
	}
	places = append(places, grant.ExtensionsElsewhere(s)...)
	for _, command := range outside.Commands(s) {
		if command.Line.File.Scope == config.Project || s.Shared(command.Line.File) {
			continue
		}
		for _, script := range command.Scripts(s) {
			if script.Status != config.Absent && !config.Within(script.Path, s.Dir) {
				places = append(append(places, script.Path), toolchain.InstallationOfProgram(s, script.Path)...)
			}
		}
	}
	return places
}

// settingsOfTools sorts the files that configure the shell and the package managers by whether a
// secret is in them. Git's are left to neededByGit, since no commit works without them.
func settingsOfTools(s *config.Settings) (clean, withSecrets []string) {
	private := privateStores(s)
	for _, store := range grant.Stores(s) {
		switch {
		case !store.Mixed() || !s.Disk.Exists(store.Path) || slices.Contains(neededByGit(s), store.Path):
		case !slices.Contains(private, store.Path):
			clean = append(clean, store.Path)
		case config.Within(store.Path, s.Home):
			withSecrets = append(withSecrets, store.Path)
		}
	}
	// A file with a secret is read too, since commands get a copy of it.
	files := slices.Concat(clean, withSecrets)
	for i := 0; i < len(files); i++ {
		text, _ := s.Disk.ReadFile(files[i])
		for _, file := range sourced(s, text) {
			if text, err := s.Disk.ReadFile(file); err == nil && len(credential.InFile(file, text)) == 0 && !slices.Contains(files, file) {
				clean, files = append(clean, file), append(files, file)
			}
		}
	}
	return clean, withSecrets
}

func privateStores(s *config.Settings) (files []string) {
	for _, store := range grant.Inventory(s).Private {
		files = append(files, store.Path)
	}
	return files
}

// sourced finds the files that a shell's start-up file reads in: by name, or by a loop over a folder
// such as ~/.bashrc.d.
func sourced(s *config.Settings, text string) (files []string) {
	const folder = `(?:~|\$(\w+)|\$\{(\w+)(?::-(?:~|\$HOME)([^}]*))?\})` // such as $ZDOTDIR or ${XDG_CONFIG_HOME:-~/.config}
	reading := regexp.MustCompile(`(?m)(?:^|[\s;&])(?:source|\\?\.|for \w+ in)\s+"?` + folder + `"?/([^\s"';&|$]+)`)
	for _, match := range reading.FindAllStringSubmatch(text, -1) {
		variable, fallback := match[1]+match[2], match[3]
		dir, _ := s.Getenv(variable)
		if variable == "" || variable == "HOME" || dir == "" && fallback != "" {
			dir = path.Join(s.Home, fallback)
		}
		file := path.Join(dir, match[4])
		switch parent, name := path.Dir(file), path.Base(file); {
		case !path.IsAbs(dir):
		case !strings.Contains(name, "*"):
			files = append(files, file)
		case strings.HasSuffix(parent, ".d") || strings.HasSuffix(name, "sh"): // other loops may be over anything
			entries, _ := s.Disk.ReadDir(parent)
			for _, entry := range entries {
				if rule.MatchStars(name, entry.Name()) {
					files = append(files, path.Join(parent, entry.Name()))
				}
			}
		}
	}
	return files
}

// hideStores denies each store of secrets that Claude Code's own sandbox could still read once the
// rest of the change is made, which gives after.
func hideStores(after, s *config.Settings, f *config.File) amend.Change {
	var rules []string
	box := grant.Of(after).Files()
	for _, store := range privateStores(s) {
		probe, folder := store, s.Disk.IsDir(store)
		if folder {
			probe = path.Join(store, example.AnyFile)
		}
		if s.Disk.Exists(store) && !slices.Contains(neededByGit(s), store) && box.Read(probe).Allowed() && amend.TakesRules(s, f) {
			rules = append(rules, amend.PlaceOf(s, f, store).Rule("Read", folder))
		}
	}
	return amend.Change{Edit: func(d *config.Draft) {
		for _, text := range rules {
			d.Append(f, amend.ListOf(rule.Deny), text)
		}
	}}
}
