package report

import (
	"slices"

	doc "sandline/policy/internal/document"
)

func (p page) writeAccess() {
	commands := p.say("Commands in the sandbox", "サンドボックス内のコマンド")
	if !p.Sandbox.On {
		commands = p.say("Commands, once allowed or approved", "許可または承認されたコマンド")
	}
	fileTools := p.say("File tools", "ファイルツール")
	p.out.Heading(2, p.say("Reading", "読み取り"))
	p.entryTable(commands, p.Read.Commands, p.limitBadge)
	p.entryTable(fileTools, p.Read.Tools, p.grantBadge)
	if p.Sandbox.On {
		rest := entry{Description: p.say("Every other variable, secrets included", "上記以外のすべて（秘密情報を含む）"), Status: "open"}
		p.entryTable(p.say("Environment variables in the sandbox", "サンドボックス内の環境変数"), append(slices.Clone(p.Sandbox.Hidden), rest), p.limitBadge)
	}
	p.out.Heading(2, p.say("Writing", "書き込み"))
	p.entryTable(commands, p.Write.Commands, p.limitBadge)
	p.entryTable(fileTools, p.Write.Tools, p.grantBadge)
	p.out.Heading(2, p.say("Connecting", "ネットワーク接続"))
	p.entryTable(commands, p.Connect.Commands, p.limitBadge)
	p.entryTable(p.say("Web tools", "Web ツール"), p.Connect.Tools, p.grantBadge)
	p.out.Heading(2, p.say("Running", "実行"))
	p.out.Paragraph(doc.Text(p.say(
		"These rules look at a command's text, so a script or another spelling can get past a denial. Only the sandbox limits what a command then does.",
		"これらのルールはコマンドの文字列で判定するため、スクリプト経由や別の書き方では拒否を回避できます。実行後の動作を制限できるのはサンドボックスだけです。")))
	p.entryTable(p.say("Commands and other tools", "コマンドとその他のツール"), p.Run, p.grantBadge)
}

// limitBadge is for what a command may do once it runs, where "no prompt" would mislead.
func (p page) limitBadge(status string) doc.Line {
	if status == "open" {
		return doc.Badge(doc.Granted, p.say("Allowed", "許可"))
	}
	return p.badge(status)
}

func (p page) entryTable(title string, entries []entry, badge func(status string) doc.Line) {
	p.out.Table([]string{title, p.say("Access", "扱い"), p.say("Source", "根拠")}, each(entries, func(e entry) []doc.Line {
		subjects := doc.Join(" ", each(e.Subjects, doc.Code)...)
		return []doc.Line{doc.Join(": ", doc.Text(e.Description), subjects), badge(e.Status), p.origin(e.Source)}
	}))
}

func (p page) writeModes() {
	p.out.Heading(2, p.say("What each permission mode changes", "権限モードによる違い"))
	p.out.Paragraph(doc.Text(p.say("A user can switch to any mode that settings do not disable.", "設定で無効にされていないモードには、利用者が自由に切り替えられます。")))
	head := append([]string{p.say("Can the agent…", "エージェントの操作")}, each(p.Modes, func(m mode) string { return m.Name })...)
	var rows [][]doc.Line
	for i, a := range p.Summary {
		rows = append(rows, append([]doc.Line{doc.Text(a.Question)}, each(p.Modes, func(m mode) doc.Line {
			if m.Disabled {
				return doc.Quiet(p.say("Disabled", "使用不可"))
			}
			return p.answerBadge(m.Answers[i])
		})...))
	}
	p.out.Table(head, rows)
	p.out.List(each(p.Modes, func(m mode) doc.Line { return doc.Join(" ", doc.Code(m.Name), doc.Text(m.Description)) }))
}

func (p page) writeLayers() {
	p.out.Heading(2, p.say("Which layer covers what", "どの仕組みが何を守るか"))
	p.out.Paragraph(doc.Text(p.say(
		"The operating system enforces the sandbox. Claude Code applies permission rules before each call. A hook is a script that may refuse a call; what it decides is not known here.",
		"サンドボックスは OS が強制します。権限ルールは、Claude Code が操作の前に適用します。フックは操作を拒否できるスクリプトですが、その判断の内容はこの報告書では分かりません。")))
	no := doc.Quiet(p.say("Not covered", "対象外"))
	head := []string{p.say("Action", "操作"), p.say("Sandbox", "サンドボックス"), p.say("Permission rules", "権限ルール"), p.say("Hooks", "フック")}
	p.out.Table(head, each(p.Layers, func(l layers) []doc.Line {
		row := []doc.Line{doc.Text(l.Actor), no, no, no}
		if l.Sandbox {
			row[1] = doc.Badge(doc.Good, p.say("Covered", "対象"))
		}
		if l.Gated {
			row[2], row[3] = doc.Text(p.count(l.Rules, "rule", "%d 件")), doc.Text(p.count(l.Hooks, "hook", "%d 件"))
		}
		return row
	}))
}
