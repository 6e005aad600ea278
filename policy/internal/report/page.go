package report

import (
	"fmt"
	"slices"
	"strings"

	doc "sandline/policy/internal/document"
)

// page lays the facts out for people.
type page struct {
	*facts
	language
	out doc.Writer
}

func (p page) write() {
	p.out.Heading(1, p.title())
	p.out.Paragraph(doc.Join(" · ", doc.Code(p.Project), doc.Text(p.osName()),
		doc.Prose(p.sayf("permission mode `%s`", "権限モード `%s`", p.Mode))))
	p.writeSummary()
	p.writeBoundary()
	p.writeFindings()
	p.writeAccess()
	p.writeModes()
	p.writeLayers()
	p.writeFiles()
	p.out.Heading(2, p.say("Limits", "この報告書の限界"))
	p.out.List(each(p.Limits, doc.Prose))
}

func (p page) osName() string {
	switch p.OS {
	case "macos":
		return "macOS"
	case "windows":
		return "Windows"
	}
	return "Linux"
}

func (p page) badge(status string) doc.Line {
	if status == "" {
		return nil
	}
	return doc.Badge(p.status(status))
}

// grantBadge is badge for access that is no alarm in itself.
func (p page) grantBadge(status string) doc.Line {
	if _, text := p.status(status); status == "open" {
		return doc.Badge(doc.Granted, text)
	}
	return p.badge(status)
}

func (p page) answerBadge(a answer) doc.Line {
	if strings.HasSuffix(a.ID, "-project") {
		return p.grantBadge(a.Status)
	}
	return p.badge(a.Status)
}

func place(s *source) doc.Line {
	if s == nil {
		return nil
	}
	return doc.Quiet(fmt.Sprintf("%s:%d", s.File, s.Line))
}

func (p page) origin(s *source) doc.Line {
	if s == nil {
		return doc.Quiet(p.say("Default", "既定"))
	}
	return place(s)
}

func (p page) writeSummary() {
	p.out.Paragraph(doc.Text(p.say(
		"Claude Code is an AI agent that reads files, changes them and runs commands on a developer's computer. This page says what its settings let it do in this project, and where each setting stands.",
		"Claude Code は、開発者のコンピュータ上でファイルの読み書きやコマンドの実行を行う AI エージェントです。この報告書は、このプロジェクトの設定でエージェントに何ができるかを、根拠となる設定の場所とともに示します。")))
	p.writeHeadline()
	p.out.Heading(2, p.say("At a glance", "概要"))
	p.out.Paragraph(doc.Text(p.say(
		"Each row gives the most open route that settings leave, for a file or host that no rule singles out.",
		"各行は、個別のルールで指定されていないファイルやホストについて、設定上もっとも制限の緩い経路を示しています。")))
	p.out.Table([]string{p.say("Can the agent…", "エージェントの操作"), p.say("Answer", "扱い"), p.say("By way of", "経路")},
		each(p.Summary, func(a answer) []doc.Line {
			return []doc.Line{doc.Text(a.Question), p.answerBadge(a), doc.Join(" ", doc.Text(p.route(a.Route)), place(a.Source))}
		}))
	if len(p.Never) > 0 {
		p.out.Table([]string{p.say("What the project says must never happen", "プロジェクトが禁止している操作"), p.say("Answer", "扱い"), p.say("Source", "根拠")},
			each(p.Never, func(n never) []doc.Line {
				return []doc.Line{doc.Join(" ", doc.Text(p.action(n.Action)), doc.Code(n.Target)), p.badge(n.Status), place(n.Source)}
			}))
	}
	for _, n := range p.Never {
		if n.GitCopy != "" {
			p.out.Paragraph(doc.Join(" ", doc.Strong(p.say(
				"Git keeps a copy that the agent can read with no prompt:", "git にコピーが残っており、エージェントは確認なしで読み取れます:")), doc.Code(n.GitCopy)))
		}
	}
	if len(p.Outside) > 0 {
		p.out.Paragraph(doc.Strong(p.say(
			"None of these answers binds the hooks, servers and helpers listed under “Outside the sandbox”.",
			"「サンドボックスの外」に挙げたフック、サーバー、補助コマンドには、上記の制限は及びません。")))
	}
}

func (p page) writeHeadline() {
	callout := func(tone doc.Tone, lead, rest string) {
		p.out.Callout(tone, doc.Join(" ", doc.Strong(lead), doc.Prose(rest)))
	}
	for _, f := range p.Files {
		if !f.Loaded {
			p.out.Callout(doc.Danger, doc.Join(" ", doc.Strong(p.say("This file is broken, so nothing in it counts:", "次のファイルは不正なため、内容がすべて無視されます:")), doc.Code(f.Path)))
		}
	}
	switch {
	case !p.Sandbox.On:
		callout(doc.Danger, p.say("There is no sandbox.", "サンドボックスは無効です。"),
			p.say("A command that is allowed or approved can do whatever the user's account can.", "許可または承認されたコマンドは、ユーザーのアカウントでできることを何でも行えます。"))
	case p.Sandbox.Retry == "open":
		callout(doc.Danger, p.say("The sandbox is on, but commands can leave it unasked.", "サンドボックスは有効ですが、コマンドは承認なしで外に出られます。"),
			p.say("A command that it stops can be tried again outside, with no prompt.", "サンドボックスに止められたコマンドを、確認なしで外で再実行できます。"))
	default:
		tone, findings := doc.Good, p.say("No error or warning is open.", "未対応のエラーや警告はありません。")
		if loud := len(slices.DeleteFunc(slices.Clone(p.Findings), func(f finding) bool { return f.Severity == "info" })); loud > 0 {
			tone, findings = doc.Caution, p.sayf("Errors and warnings that are open: %d.", "未対応のエラーと警告が %d 件あります。", loud)
		}
		callout(tone, p.say("Shell commands run in a sandbox.", "シェルコマンドはサンドボックス内で実行されます。"), findings)
	}
}

func (p page) writeBoundary() {
	p.out.Heading(2, p.say("The boundary", "境界"))
	p.out.Figure(p.diagram())
	p.out.Heading(3, p.say("Inside the sandbox", "サンドボックスの中"))
	if p.Sandbox.On {
		p.out.List(p.insideItems())
	} else {
		p.out.Paragraph(doc.Join(" ", doc.Text(p.say("Nothing: the sandbox is off.", "サンドボックスが無効なため、該当するものはありません。")), place(p.Sandbox.Source)))
	}
	p.out.Heading(3, p.say("Outside the sandbox", "サンドボックスの外"))
	p.out.List(p.outsideItems())
}

func (p page) insideItems() []doc.Line {
	items := []doc.Line{doc.Join(" ", doc.Text(p.say(
		"Shell commands and every program they start. The operating system limits their files and connections, whatever the command says.",
		"シェルコマンドと、そこから起動されるすべてのプログラム。コマンドの内容にかかわらず、ファイルと通信へのアクセスを OS が制限します。")), place(p.Sandbox.Source))}
	if p.Sandbox.FailsOpen {
		items = append(items, doc.Strong(p.say("On a computer where the sandbox cannot start, commands run without it.",
			"サンドボックスを起動できないコンピュータでは、コマンドは制限なしで実行されます。")))
	}
	for _, e := range p.Sandbox.Loosened {
		items = append(items, doc.Join(" ", doc.Text(p.say("Loosened by", "隔離を弱める設定:")), doc.Code(e.Subjects[0]), place(e.Source)))
	}
	return items
}

func (p page) outsideItems() []doc.Line {
	items := []doc.Line{doc.Text(p.say(
		"Claude Code itself, with its file and web tools. Permission rules limit these, and the sandbox does not.",
		"Claude Code 本体と、そのファイルツール、Web ツール。これらを制限するのは権限ルールで、サンドボックスではありません。"))}
	if p.Sandbox.On {
		items = append(items, doc.Join(" ", doc.Text(p.say("A command that the agent asks to retry outside the sandbox:", "エージェントがサンドボックス外での再実行を求めたコマンド:")), p.badge(p.Sandbox.Retry)))
	} else {
		items = append(items, doc.Text(p.say("Every shell command.", "すべてのシェルコマンド。")))
	}
	for _, e := range p.Sandbox.Excluded {
		items = append(items, doc.Join(" ", doc.Text(p.say("Excluded command", "除外コマンド")), doc.Code(e.Subjects[0]), place(e.Source)))
	}
	for _, o := range p.Outside {
		item := doc.Join(" ", doc.Text(p.outsiderKind(o.Kind)), doc.Join(": ", doc.Code(o.Name), doc.Code(o.Runs)))
		if o.NeedsApproval {
			item = doc.Join(" ", item, doc.Text(p.say("(once a user approves it)", "（ユーザーの承認後に起動）")))
		}
		items = append(items, doc.Join(" ", item, place(o.Source)))
	}
	return items
}

func (p page) writeFindings() {
	describe := func(f finding) doc.Line {
		if p.language == "ja" {
			return doc.Join(" ", doc.Code(f.Value), doc.Prose(f.Message))
		}
		return doc.Prose(f.Message)
	}
	item := func(f finding) doc.Line {
		line := doc.Join(" ", p.severity(f.Severity), describe(f), doc.Join(" · ", doc.Quiet(f.Check), place(f.Source)))
		if f.Reason == "" {
			return line
		}
		return doc.Join(" ", line, doc.Strong(p.say("Accepted because:", "許容の理由:")), doc.Text(f.Reason))
	}
	p.out.Heading(2, p.say("Findings", "指摘事項"))
	p.out.Heading(3, p.say("Open", "未対応"))
	if len(p.Findings) == 0 {
		p.out.Paragraph(doc.Text(p.say("None.", "ありません。")))
	} else {
		p.out.List(each(p.Findings, item))
	}
	if len(p.Accepted) > 0 {
		p.out.Heading(3, p.say("Accepted by the project", "プロジェクトが許容したもの"))
		p.out.List(each(p.Accepted, item))
	}
}

func (p page) writeFiles() {
	p.out.Heading(2, p.say("Files read", "読み込んだ設定ファイル"))
	if len(p.Files) == 0 {
		p.out.Paragraph(doc.Text(p.say("There are no settings files, so only defaults apply.", "設定ファイルがないため、すべて既定の動作になります。")))
		return
	}
	p.out.Table([]string{p.say("File", "ファイル"), p.say("State", "状態"), p.say("Set by", "設定者")}, each(p.Files, func(f file) []doc.Line {
		state := doc.Badge(doc.Neutral, p.say("In force", "有効"))
		if !f.Loaded {
			state = doc.Badge(doc.Danger, p.say("Broken", "不正"))
		}
		return []doc.Line{doc.Code(f.Path), state, doc.Text(p.scope(f.Scope))}
	}))
}
