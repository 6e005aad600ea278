package config

// Effective is what the settings come to. Each part knows where it was written, and its dotted Key,
// for a fix that writes it.
type Effective struct {
	Permissions Permissions
	Sandbox     Sandbox
	MCP         struct {
		EnableAll         Switch
		Enabled, Disabled List
	}
	DisableAllHooks, DisableSkillShell Switch
	MinimumRelease, MaximumRelease     Scalar
	// Env holds every file's "env" object, and Variables the member that wins for each name.
	Env, Variables []Value
	// These hold the member that wins for each name.
	EnabledPlugins, Marketplaces, SkillOverrides []Value
}

// Permissions is the part under "permissions", less the rules, which Settings.Rules gives.
type Permissions struct {
	// NoBypass and NoAuto are set if that mode is disabled.
	DefaultMode, NoBypass, NoAuto Scalar
	// AdditionalDirs includes those of --add-dir.
	AdditionalDirs                                    List
	DenyInsteadOfPrompting, AutoInPlan                Switch
	BlockReads, BlockWrites, BlockFileToolReads       Switch
	ManagedOnly, ClassifyAllShell, FetchAllowBeatsAsk Switch
}

// Sandbox is the part under "sandbox". Enabled does not consider that Windows has none.
type Sandbox struct {
	Enabled, FailIfUnavailable, AutoAllow, AllowUnsandboxed Switch
	Excluded                                                List
	WeakerNested, WeakerNetwork, AppleEvents                Switch
	NestedUserNamespaces, NewRepositories                   Switch
	Limits, BwrapPath, SocatPath, Ripgrep                   Scalar
	Filesystem                                              struct {
		AllowRead, AllowWrite, DenyRead, DenyWrite, Allow, Ask, Deny List
		Disabled, ManagedReadPathsOnly                               Switch
	}
	Network struct {
		AllowedDomains, DeniedDomains, Allow, Ask, Deny                   List
		UnixSockets, LocalPorts, MachLookup                               List
		AllUnixSockets, LocalBinding, ManagedDomainsOnly, StrictAllowlist Switch
		HTTPProxyPort, SOCKSProxyPort                                     Scalar
	}
	Credentials struct {
		Preset           Scalar
		Files, Variables List
	}
}

// A Switch is a boolean setting. By is the value that decides it, and is unset for the default.
type Switch struct {
	Key string
	On  bool
	By  Value
	// All holds each file's value that counts, highest precedence first.
	All []Value
}

// When gives the value that turns the switch on or off, or the zero Value if none does.
func (s Switch) When(on bool) Value {
	if s.On == on {
		return s.By
	}
	return Value{}
}

// A Scalar is any other setting of which one value wins.
type Scalar struct {
	Setting string
	Value
	All []Value
}

// A List is a setting whose items unite, highest precedence first.
type List struct {
	Key   string
	Items []Value
}

// Effective gives the settings in force. It is computed once, and must not be changed.
func (s *Settings) Effective() *Effective { return Derive(s.Session(), computeEffective) }

func computeEffective(s *Settings) *Effective {
	e := &Effective{
		Env: s.valuesOf("env"), Variables: s.membersOf("env"), EnabledPlugins: s.membersOf("enabledPlugins"),
		Marketplaces: s.membersOf("extraKnownMarketplaces"), SkillOverrides: s.membersOf("skillOverrides"),
	}
	e.Marketplaces = append(e.Marketplaces, s.membersOf("additionalMarketplaces")...)
	for _, row := range e.switches() {
		on, by := s.switchOf(row.key)
		*row.field = Switch{row.key, on, by, s.valuesOf(row.key)}
	}
	for _, row := range e.scalars() {
		*row.field = Scalar{row.key, s.winnerOf(row.key), s.valuesOf(row.key)}
	}
	for _, row := range e.lists() {
		*row.field = List{row.key, s.itemsOf(row.key)}
	}
	p := &e.Permissions
	if !p.NoAuto.Set() {
		p.NoAuto.Value = s.winnerOf("disableAutoMode")
	}
	p.AdditionalDirs.Items = append(p.AdditionalDirs.Items, s.Flags.AddDirs...)
	return e
}

type binding[T any] struct {
	key   string
	field *T
}

func (e *Effective) switches() []binding[Switch] {
	p, b := &e.Permissions, &e.Sandbox
	return []binding[Switch]{
		{"disableAllHooks", &e.DisableAllHooks},
		{"disableSkillShellExecution", &e.DisableSkillShell},
		{"enableAllProjectMcpServers", &e.MCP.EnableAll},
		{"allowManagedPermissionRulesOnly", &p.ManagedOnly},
		{"autoMode.classifyAllShell", &p.ClassifyAllShell},
		{"permissions.webFetchAllowRulesSkipAsk", &p.FetchAllowBeatsAsk},
		{"useAutoModeDuringPlan", &p.AutoInPlan},
		{"permissions.denyInsteadOfPrompting", &p.DenyInsteadOfPrompting},
		{"permissions.blockReadsOutsideWorkingDirectories", &p.BlockReads},
		{"permissions.blockWritesOutsideWorkingDirectories", &p.BlockWrites},
		{"permissions.blockFileToolReadsOutsideWorkingDirectories", &p.BlockFileToolReads},
		{"sandbox.enabled", &b.Enabled},
		{"sandbox.failIfUnavailable", &b.FailIfUnavailable},
		{"sandbox.autoAllowBashIfSandboxed", &b.AutoAllow},
		{"sandbox.allowUnsandboxedCommands", &b.AllowUnsandboxed},
		{"sandbox.enableWeakerNestedSandbox", &b.WeakerNested},
		{"sandbox.enableWeakerNetworkIsolation", &b.WeakerNetwork},
		{"sandbox.allowAppleEvents", &b.AppleEvents},
		{"sandbox.allowNestedUserNamespaces", &b.NestedUserNamespaces},
		{"sandbox.allowNewRepositories", &b.NewRepositories},
		{"sandbox.filesystem.disabled", &b.Filesystem.Disabled},
		{"sandbox.filesystem.allowManagedReadPathsOnly", &b.Filesystem.ManagedReadPathsOnly},
		{"sandbox.network.allowAllUnixSockets", &b.Network.AllUnixSockets},
		{"sandbox.network.allowLocalBinding", &b.Network.LocalBinding},
		{"sandbox.network.allowManagedDomainsOnly", &b.Network.ManagedDomainsOnly},
		{"sandbox.network.strictAllowlist", &b.Network.StrictAllowlist},
	}
}

func (e *Effective) scalars() []binding[Scalar] {
	p, b := &e.Permissions, &e.Sandbox
	return []binding[Scalar]{
		{"requiredMinimumVersion", &e.MinimumRelease},
		{"requiredMaximumVersion", &e.MaximumRelease},
		{"permissions.defaultMode", &p.DefaultMode},
		{"permissions.disableBypassPermissionsMode", &p.NoBypass},
		{"permissions.disableAutoMode", &p.NoAuto},
		{"sandbox.limits", &b.Limits},
		{"sandbox.bwrapPath", &b.BwrapPath},
		{"sandbox.socatPath", &b.SocatPath},
		{"sandbox.ripgrep", &b.Ripgrep},
		{"sandbox.network.httpProxyPort", &b.Network.HTTPProxyPort},
		{"sandbox.network.socksProxyPort", &b.Network.SOCKSProxyPort},
		{"sandbox.credentials.preset", &b.Credentials.Preset},
	}
}

func (e *Effective) lists() []binding[List] {
	b := &e.Sandbox
	files, network := &b.Filesystem, &b.Network
	return []binding[List]{
		{"enabledMcpjsonServers", &e.MCP.Enabled},
		{"disabledMcpjsonServers", &e.MCP.Disabled},
		{"permissions.additionalDirectories", &e.Permissions.AdditionalDirs},
		{"sandbox.excludedCommands", &b.Excluded},
		{"sandbox.filesystem.allowRead", &files.AllowRead},
		{"sandbox.filesystem.allowWrite", &files.AllowWrite},
		{"sandbox.filesystem.denyRead", &files.DenyRead},
		{"sandbox.filesystem.denyWrite", &files.DenyWrite},
		{"sandbox.filesystem.allow", &files.Allow},
		{"sandbox.filesystem.ask", &files.Ask},
		{"sandbox.filesystem.deny", &files.Deny},
		{"sandbox.network.allowedDomains", &network.AllowedDomains},
		{"sandbox.network.deniedDomains", &network.DeniedDomains},
		{"sandbox.network.allow", &network.Allow},
		{"sandbox.network.ask", &network.Ask},
		{"sandbox.network.deny", &network.Deny},
		{"sandbox.network.allowUnixSockets", &network.UnixSockets},
		{"sandbox.network.allowLocalPorts", &network.LocalPorts},
		{"sandbox.network.allowMachLookup", &network.MachLookup},
		{"sandbox.credentials.files", &b.Credentials.Files},
		{"sandbox.credentials.envVars", &b.Credentials.Variables},
	}
}
