package problem

// The message catalogue's "problem" file has the same words and their translations.
// This folder may not import it, so a test holds the two together.

type cause struct{ id, text string }

func causes() map[string]cause {
	return map[string]cause{
		"seatbelt-self-test":       {"seatbelt-self-test", "The macOS sandbox failed its self-test, so nothing runs: {detail}."},
		"native-windows":           {"native-windows", "Native Windows has no sandbox, for sandline or for Claude Code."},
		"unsupported-system":       {"unsupported-system", "There is no sandbox for {detail}; it needs Linux, WSL2 or macOS."},
		"wsl1":                     {"wsl1", "WSL1 has no Linux kernel, and so no namespaces to build a sandbox from."},
		"bubblewrap-missing":       {"bubblewrap-missing", "bubblewrap (bwrap) is not installed, or only where sandboxed commands can write."},
		"bubblewrap-unusable":      {"bubblewrap-unusable", "The bubblewrap at {path} cannot be used: {detail}."},
		"bubblewrap-old":           {"bubblewrap-old", "This bubblewrap is too old ({detail})."},
		"bubblewrap-failed":        {"bubblewrap-failed", "bubblewrap could not build the sandbox ({detail})."},
		"proc-refused":             {"proc-refused", "A fresh /proc cannot be mounted, as is usual in a container ({detail})."},
		"namespaces-off":           {"user-namespaces-off", "User namespaces are turned off ({detail})."},
		"namespaces-off-for-users": {"user-namespaces-off", "User namespaces are turned off for ordinary users ({detail})."},
		"container":                {"container", "This container may not create namespaces ({detail})."},
		"apparmor":                 {"apparmor", "AppArmor keeps bubblewrap from using user namespaces ({detail})."},
		"namespaces-refused":       {"user-namespaces-refused", "The kernel refused to create a user namespace ({detail})."},
		"no-file-limits":           {"guard-off", "Nothing protects files, because the filesystem limits are turned off."},
		"guard-off":                {"guard-off", "Mounts alone protect files, without the guard, because it was turned off."},
		"guard-off-by-variable":    {"guard-off", "Mounts alone protect files, without the guard, because SANDLINE_GUARD is off."},
		"guard-stops-nesting":      {"guard-off", "Mounts alone protect files, without the guard, because it would stop the nested sandboxes that sandbox.allowNestedUserNamespaces allows."},
		"guard-needs-proc":         {"guard-off", "Mounts alone protect files, without the guard, because it needs the fresh /proc that sandbox.enableWeakerNestedSandbox gives up."},
		"guard-under-dev":          {"guard-off", "Mounts alone protect files, without the guard, because it cannot protect names under /dev."},
		"no-landlock":              {"guard-unavailable", "Mounts alone protect files, without the guard, because the kernel has Landlock turned off."},
		"old-kernel":               {"guard-unavailable", "Mounts alone protect files, without the guard, because the kernel is older than Linux 5.19."},
		"listener-taken":           {"guard-unavailable", "Mounts alone protect files, without the guard, because another program already supervises this one's system calls."},
		"no-ptrace":                {"guard-unavailable", "Mounts alone protect files, without the guard, because the kernel lets no process read another's memory."},
		"guard-failed":             {"guard-unavailable", "Mounts alone protect files, without the guard, because {detail}."},
		"too-many-mounts":          {"sandbox-failed", "{path} covers {detail} separate paths, more than a sandbox has mounts for; deny their folder instead, or narrow the pattern"},
		"lost-moved":               {"protection-lost", "protection was lost: {path} was moved or replaced outside the sandbox, so the rules no longer fit it"},
		"lost-removed":             {"protection-lost", "protection was lost: {path} was removed or moved outside the sandbox"},
		"lost-absent":              {"protection-lost", "protection was lost: {path} no longer exists, so no mount can protect it"},
		"lost-uncovered":           {"protection-lost", "protection was lost: {path} changed and could not be covered again ({detail})"},
		"grant-through-link":       {"grant-left-out", "{path} opens nothing, because a sandboxed command could redirect the symlink {detail}; name {command} instead"},
		"crowded-mask":             {"crowded-mask", "{path} is hidden but for a part, and has too many entries to mask each; git takes the tracked ones for deleted"},
	}
}

func advice() map[string]string {
	return map[string]string{
		"leave-seatbelt":     "Seatbelt cannot start inside another sandbox, so run sandline outside it. Otherwise report this message, with the output of sw_vers.",
		"install-wsl":        "Install WSL2 with `wsl --install`, and run sandline inside it.",
		"convert-wsl":        "In PowerShell, convert the distribution: wsl --set-version NAME 2",
		"install-with":       "Install it: {command}",
		"install":            "Install your distribution's bubblewrap package.",
		"set-bwrap-path":     "Point sandbox.bwrapPath at an installed bubblewrap, or remove that setting.",
		"unmask-proc":        "Start the container with --security-opt systempaths=unconfined (Podman: --security-opt unmask=ALL),\nor set sandbox.enableWeakerNestedSandbox to true, which shows commands the container's processes.",
		"turn-on":            "Turn them on: {command}",
		"unconfine":          "Start it with --security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined\n(in a dev container, under runArgs).",
		"add-profile":        "Save this as /etc/apparmor.d/bwrap, then run: sudo systemctl reload apparmor\n{command}",
		"try-unshare":        "If this is already a sandbox or a chroot, run sandline outside it. Otherwise check that\n`unshare --user --map-root-user true` works, and raise user.max_user_namespaces if it is used up.",
		"unset-variable":     "Unset SANDLINE_GUARD.",
		"move-project":       "Move the project elsewhere.",
		"enable-landlock":    "Use Linux 5.19 or later, with landlock in the kernel's lsm= boot parameter.",
		"upgrade-kernel":     "Upgrade the kernel.",
		"run-outside":        "Run sandline outside that program. Under WSL2, remove networkingMode=mirrored from .wslconfig.",
		"lower-ptrace-scope": "Set kernel.yama.ptrace_scope to 2 or less, and reboot.",
	}
}
