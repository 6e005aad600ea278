package report

import "sandline/policy/internal/check"

func (g gatherer) findingMessage(f *check.Finding) string {
	if japanese := findingInJapanese(f.Check); g.language == "ja" && japanese != "" {
		return japanese
	}
	return g.mask(f.Message.String())
}

// findingInJapanese gives a check's consequence. The page shows the value and its place beside it.
func findingInJapanese(id string) string {
	switch id {
	case "unsandboxed-retry":
		return "サンドボックスに止められたコマンドが、承認なしでサンドボックスの外で再実行されます。確認ルール `Bash(dangerouslyDisableSandbox:true)` を追加すると防げます。"
	case "broad-allow":
		return "サンドボックスがない状態で、この許可ルールがネットワーク、任意のコード実行、管理者権限、すべてのファイルのいずれかを承認なしで使えるようにしています。"
	case "no-sandbox":
		return "サンドボックスが無効です。コマンドはユーザーと同じ権限で実行されます。"
	case "sandbox-not-enabled":
		return "サンドボックスの設定はありますが、有効になっていないため、どれも効いていません。"
	case "sandbox-fails-open":
		return "サンドボックスを起動できない環境では、コマンドが制限なしで実行されます。`failIfUnavailable` を有効にすると防げます。"
	case "protection-overridden":
		return "ユーザーが設定した保護を、リポジトリの設定が打ち消しています。"
	case "excluded-command":
		return "この除外設定により、任意のコードが実行できるコマンド、または承認不要のコマンドがサンドボックスの外で動きます。"
	case "broad-write":
		return "書き込み許可の範囲が広く、サンドボックスの外で実行されるファイルを書き換えられます。"
	case "open-network":
		return "すべてのホストに承認なしで接続できます。"
	case "weakened-isolation":
		return "この設定はサンドボックスの隔離を弱めます。"
	case "bypass-mode":
		return "`bypassPermissions` モードが有効なため、ほとんどの操作が承認なしで行われます。"
	case "readable-credentials":
		return "このマシンにある認証情報のファイルを、コマンドから読み取れます。"
	case "one-sided-denial":
		return "このパスの拒否は、コマンドとファイルツールの一方にしか効いていないか、一部のファイルに届いていません。"
	case "writable-helper":
		return "サンドボックスの外で実行されるスクリプトを、サンドボックス内のコマンドが書き換えられます。"
	case "remote-code":
		return "サンドボックスの外で、ダウンロードしたコードをそのまま実行します。"
	case "risky-env":
		return "リポジトリが設定するこの環境変数は、コードの読み込みや、通信先・認証情報の差し替えに使えます。"
	case "outside-sandbox":
		return "フックや MCP サーバーはサンドボックスの外で動くため、その制限を受けません。"
	case "literal-secret":
		return "秘密情報が設定ファイルに直接書かれています。ファイルから取り除き、再発行してください。"
	case "invalid-json":
		return "JSON として正しくないため、拒否ルールを含むファイル全体が読み込まれません。"
	case "invalid-value":
		return "値が正しくないため、この項目、またはファイル全体が読み込まれません。"
	case "duplicate-key":
		return "同じキーが重複しているため、先に書かれた値が失われます。"
	case "unknown-key":
		return "既知のキーではないため、効果がない可能性があります。綴りと記述する場所を確認してください。"
	case "ignored-in-scope":
		return "この設定は、このファイルに書いても効果がありません。"
	case "ignored-on-platform":
		return "この設定は、一部の OS では効果がありません。"
	case "ineffective-rule":
		return "このルールは、意図した対象に一致しません。"
	case "misanchored-path":
		return "このパスは、見た目とは別の場所を指しています。"
	case "shadowed-rule":
		return "ほかのルールが常に優先されるか、同じルールが重複しているため、このルールには効果がありません。"
	case "ask-overrides-deny":
		return "この確認ルールが拒否ルールより優先されるため、承認すれば実行できてしまいます。"
	case "evadable-deny":
		return "この拒否ルールは、コマンドの書き方を少し変えるだけで回避できます。"
	case "mcp-invalid":
		return "定義が正しくないため、この MCP サーバー、または `.mcp.json` 全体が読み込まれません。"
	case "mcp-unpinned":
		return "MCP サーバーのバージョンが固定されていないため、起動のたびに未確認のコードが動く可能性があります。"
	case "mcp-plain-http":
		return "MCP サーバーとの通信が暗号化されていません。"
	case "mcp-auto-approved":
		return "今後追加されるものも含め、プロジェクトの MCP サーバーがすべて承認済みとして扱われます。"
	case "boundary-breached":
		return "プロジェクトが禁止している対象が守られていません。承認なしで到達できる経路があるか、対象の指定に誤りがあります。"
	case "unused-ignore":
		return "`.sandline.json` のこの項目に該当する指摘は、現在ありません。"
	}
	return ""
}
