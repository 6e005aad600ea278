package report

import (
	"fmt"

	"sandline/policy/internal/decide"
	"sandline/policy/internal/document"
	"sandline/policy/internal/grant"
	"sandline/policy/internal/outside"
	"sandline/policy/internal/reach"
	"sandline/policy/internal/schema"
)

// language is "en" or "ja". Each text is written in both at the place of its use, so neither can
// be forgotten.
type language string

func (l language) say(english, japanese string) string {
	if l == "ja" {
		return japanese
	}
	return english
}

func (l language) sayf(english, japanese string, args ...any) string {
	return fmt.Sprintf(l.say(english, japanese), args...)
}

// count writes "1 rule" or "3 rules". The Japanese has a %d for the number.
func (l language) count(n int, noun, japanese string) string {
	if n != 1 {
		noun += "s"
	}
	return l.sayf("%d "+noun, japanese, n)
}

func (l language) title() string {
	return l.say("What Claude Code can touch", "Claude Code のアクセス範囲")
}

func (l language) status(status string) (document.Tone, string) {
	switch status {
	case reach.Open.String():
		return document.Danger, l.say("No prompt", "確認なし")
	case reach.Classifier.String():
		return document.Caution, l.say("Model decides", "モデルが判断")
	case reach.Prompts.String():
		return document.Caution, l.say("Asks first", "要承認")
	case reach.Blocked.String():
		return document.Good, l.say("Blocked", "拒否")
	}
	return document.Neutral, l.say("Unknown", "不明")
}

func (l language) route(kind string) string {
	switch reach.Kind(kind) {
	case reach.FileTool:
		return l.say("File tools", "ファイルツール")
	case reach.WebFetch:
		return "WebFetch"
	case reach.Sandboxed:
		return l.say("A sandboxed command", "サンドボックス内のコマンド")
	case reach.Retry:
		return l.say("A retry outside the sandbox", "サンドボックス外での再実行")
	case reach.Excluded:
		return l.say("An excluded command", "除外されたコマンド")
	case reach.NoSandbox:
		return l.say("A command, with no sandbox", "コマンド（サンドボックスなし）")
	}
	return ""
}

func (l language) action(action string) string {
	switch reach.Action(action) {
	case reach.Read:
		return l.say("Read", "読み取り")
	case reach.Write:
		return l.say("Write", "書き込み")
	}
	return l.say("Connect to", "接続")
}

func (l language) outsiderKind(kind string) string {
	switch outside.Kind(kind) {
	case outside.Hook:
		return l.say("Hook", "フック")
	case outside.Server:
		return l.say("MCP server", "MCP サーバー")
	case outside.Plugin:
		return l.say("Plugin", "プラグイン")
	}
	return l.say("Helper", "補助コマンド")
}

func (l language) scope(scope string) string {
	switch scope {
	case "managed":
		return l.say("The organisation", "組織の管理者")
	case "user":
		return l.say("This user", "このユーザー")
	case "local":
		return l.say("This user, for this project", "このユーザー（このプロジェクトのみ）")
	}
	return l.say("The project", "プロジェクト")
}

func (l language) severity(severity string) document.Line {
	switch severity {
	case "error":
		return document.Badge(document.Danger, l.say("Error", "エラー"))
	case "warning":
		return document.Badge(document.Caution, l.say("Warning", "警告"))
	}
	return document.Badge(document.Neutral, l.say("Advice", "参考"))
}

func (l language) defaultDescription(reason grant.Default) string {
	switch reason {
	case grant.WorkingDirectory:
		return l.say("The project", "プロジェクト")
	case grant.TempFolder, grant.ToolFolder:
		return l.say("Temporary files", "一時ファイルの置き場所")
	case grant.SharedGitFolder:
		return l.say("The git folder that this worktree shares", "ワークツリーが共有する git フォルダ")
	case grant.ProtectedPath:
		return l.say("Files that configure Claude Code, git, shells and editors", "Claude Code、git、シェル、エディタの設定ファイル")
	case grant.CredentialStore:
		return l.say("Credential stores", "認証情報の保管場所")
	case grant.ClaudeState:
		return l.say("Claude Code's private state", "Claude Code の内部データ")
	case grant.PublicSSHFile:
		return l.say("Public SSH files", "SSH の公開鍵と既知のホスト")
	case grant.NeededByTools:
		return l.say("Configuration that git and Claude Code need", "git と Claude Code の動作に必要な設定")
	}
	return string(reason)
}

func (l language) modeDescription(name string) string {
	switch name {
	case decide.AcceptEditsMode:
		return l.say("Edits inside the project need no approval.", "プロジェクト内の編集は承認なしで行われます。")
	case decide.PlanMode:
		return l.say("The agent is meant to plan only, but allow rules still apply, and auto mode's model may judge commands.",
			"計画だけを行うモードですが、許可ルールは引き続き有効で、コマンドの可否をモデルが判断することもあります。")
	case decide.DontAskMode:
		return l.say("Whatever would need approval is refused.", "承認が必要な操作は、確認せずに拒否されます。")
	case decide.AutoMode:
		return l.say("A model gives or withholds most approvals in a person's place. A terminal session starts in this mode unless settings choose another.",
			"承認の多くを、人に代わってモデルが判断します。設定でモードを指定していない場合、ターミナルではこのモードで起動します。")
	case decide.BypassMode:
		return l.say("Almost nothing needs approval. Deny rules, ask rules and the sandbox's limits on files still apply.",
			"ほとんどの操作が承認なしで行われます。拒否ルール、確認ルール、サンドボックスのファイル制限は引き続き有効です。")
	}
	return l.say("A person approves whatever no rule allows.", "ルールで許可されていない操作は、人が承認します。")
}

func (g gatherer) limits() []string {
	limits := []string{
		g.say("A sandbox does not make it safe to show sensitive data to a model. Whatever the agent reads, and whatever its commands print, is sent to the model's provider.",
			"サンドボックスがあっても、機密データをモデルに見せてよいことにはなりません。エージェントが読んだ内容とコマンドの出力は、モデルの提供元に送信されます。"),
		g.say("This report describes settings. It is no certificate, and claims compliance with no law or standard.",
			"この報告書は設定の内容を説明するものです。認証ではなく、いかなる法令や規格への準拠も主張しません。"),
		g.sayf("It is worked out from the files, as Claude Code %s reads them once the folder is trusted. Nothing was run; `sandline verify` tries the boundary for real.",
			"内容は、フォルダが信頼された状態で Claude Code %s が設定ファイルをどう解釈するかに基づいて算出しています。実際の動作は試していません。実地の確認には `sandline verify` を使います。", schema.Release),
		g.say("A prompt protects only as well as the person who answers it. Users can also switch modes, pass other settings at start-up and type commands of their own.",
			"承認による保護は、応答する人の判断に左右されます。また、利用者はモードの切り替え、起動時の別の設定の指定、コマンドの直接入力ができます。"),
		g.say("Rules protect paths, not data. A copy elsewhere, or in git's history, is not covered. An allowed host can receive anything that a command can read.",
			"ルールが守るのはパスであり、データそのものではありません。別の場所や git の履歴にあるコピーは対象外です。許可したホストには、コマンドが読めるものは何でも送信できます。"),
		g.say("Files that the agent changes may later be run outside the sandbox, by a person, an editor or CI.",
			"エージェントが変更したファイルは、後から人やエディタ、CI によってサンドボックスの外で実行される可能性があります。"),
		g.say("Not seen: policy delivered by a server or by device management, and the hooks and servers inside plugins, skills and agents.",
			"サーバーや端末管理（MDM）から配布されるポリシーと、プラグイン、スキル、エージェント定義に含まれるフックやサーバーは確認していません。"),
	}
	if g.RepoOnly {
		limits = append(limits, g.say("Only the repository's files were read. A user's own settings can widen or narrow all of this.",
			"リポジトリ内のファイルだけを読んでいます。各ユーザーの設定によって、範囲は広がることも狭まることもあります。"))
	}
	if g.OS != "linux" {
		limits = append(limits, g.say("Claude Code's behaviour was recorded on Linux. What is said of other systems follows its documentation.",
			"Claude Code の挙動は Linux で記録したものです。ほかの OS については、公式ドキュメントの記述に基づいています。"))
	}
	return limits
}
