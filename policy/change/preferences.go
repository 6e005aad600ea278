package change

import (
	"slices"
)

// preferenceKeys are settings that Claude Code's own menus save, and that neither grant nor run anything.
var preferenceKeys = []string{
	"model", "modelSettings", "effortLevel", "alwaysThinkingEnabled", "fastMode", "advisorModel", "outputStyle",
	"language", "theme", "tui", "viewMode", "editorMode", "verbose", "preferredNotifChannel", "autoCompactEnabled",
	"autoScrollEnabled", "showTurnDuration", "showThinkingSummaries", "terminalProgressBarEnabled",
	"spinnerTipsEnabled", "prefersReducedMotion", "promptSuggestionEnabled", "syntaxHighlightingDisabled",
	"respectGitignore", "todoFeatureEnabled", "awaySummaryEnabled",
}

// IsPreference reports whether a change to a settings file can be made without the user's consent.
func (c Change) IsPreference() bool { return slices.Contains(preferenceKeys, c.Key[0]) }
