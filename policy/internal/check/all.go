package check

// All lists the checks in the order in which they run and are documented.
func All() []Check {
	return []Check{
		{"literal-secret", Error, "A secret is written into a rule, variable, header, URL or argument.", literalSecret},
		{"invalid-json", Error, "A file is not strict JSON, so all of it is lost.", invalidJSON},
		{"duplicate-key", Error, "A key appears twice, so its earlier value is lost.", duplicateKey},
		{"boundary-breached", Error, "Something that .sandline.json says must never be reachable needs no prompt.", boundaryBreached},
		// Last, since it settles which of the other findings are accepted.
		{"unused-ignore", Warning, "An entry of .sandline.json accepts a finding that is not there.", unusedIgnore},
	}
}
