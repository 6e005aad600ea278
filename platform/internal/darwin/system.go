package darwin

import (
	"slices"
	"strings"
)

// These lists give a command what Anthropic's sandbox-runtime 0.0.78 gives it.
var (
	basicServices = []string{
		"com.apple.system.opendirectoryd.libinfo", "com.apple.system.opendirectoryd.membership",
		"com.apple.bsd.dirhelper", "com.apple.system.notification_center", "com.apple.distributed_notifications@Uv3",
		"com.apple.logd", "com.apple.system.logger", "com.apple.PowerManagement.control",
		"com.apple.audio.systemsoundserver", "com.apple.fonts", "com.apple.FontObjectsServer", "com.apple.lsd.mapdb",
		"com.apple.coreservices.launchservicesd",
	}
	// keychainServices serve git's credential helper, code signing and the system's TLS.
	keychainServices   = []string{"com.apple.SecurityServer", "com.apple.securityd.xpc"}
	appleEventServices = []string{
		"com.apple.coreservices.appleevents", "com.apple.CoreServices.coreservicesd",
		"com.apple.coreservices.quarantine-resolver",
	}

	// readableSysctls leaves out kern.procargs, which holds other processes' arguments and
	// environment. It takes the hardware's facts whole, since each new processor adds some.
	readableSysctls = []string{
		"hw.*", "machdep.cpu.*", "machdep.ptrauth_enabled", "kern.argmax", "kern.bootargs", "kern.hostname",
		"kern.maxfiles", "kern.maxfilesperproc", "kern.maxproc", "kern.ngroups", "kern.os*", "kern.secure_kernel",
		"kern.tcsm_*", "kern.usrstack64", "kern.version", "kern.willshutdown", "kern.proc.all*", "kern.proc.pgrp.*",
		"kern.proc.pid.*", "net.routetable.*", "security.mac.lockdown_mode_state", "sysctl.proc_cputype", "vm.loadavg",
	}
)

func (p *profile) processes() {
	p.section("Processes")
	p.allow("process-exec process-fork")
	p.allow("signal process-info* mach-priv-task-port", "(target same-sandbox)")
	p.allow("ipc-posix-sem ipc-posix-shm user-preference-read distributed-notification-post")
	p.section("Facts about the machine")
	p.allow("sysctl-read", nameFilters("sysctl-name", readableSysctls)...)
	p.allow("sysctl-write", `(sysctl-name "kern.tcsm_enable")`)                             // V8 sets it for its own threads
	p.allow("system-socket", "(require-all (socket-domain AF_SYSTEM) (socket-protocol 2))") // kernel control, not a network
	p.allow("iokit-get-properties")
	p.allow("iokit-open", `(iokit-registry-entry-class "RootDomainUserClient")`,
		`(iokit-registry-entry-class "IOSurfaceRootUserClient")`, `(iokit-user-client-class "IOSurfaceSendRight")`)
}

func (p *profile) services(spec rules) {
	p.section("System services")
	services := slices.Concat(basicServices, keychainServices)
	if spec.MacOS.Trustd {
		services = append(services, "com.apple.trustd.agent")
	}
	if spec.MacOS.AppleEvents {
		p.allow("appleevent-send lsopen")
		services = append(services, appleEventServices...)
	}
	p.allow("mach-lookup", nameFilters("global-name", slices.Concat(services, spec.MacOS.MachLookup))...)
}

// nameFilters matches names, in which a final "*" stands for any ending.
func nameFilters(kind string, names []string) []string {
	filters := make([]string, len(names))
	for i, name := range names {
		if prefix, found := strings.CutSuffix(name, "*"); found {
			filters[i] = "(" + kind + "-prefix " + quote(prefix) + ")"
		} else {
			filters[i] = "(" + kind + " " + quote(name) + ")"
		}
	}
	return filters
}
