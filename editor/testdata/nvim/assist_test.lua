local t = require("helper")

local client = t.open('{\n  "permissions": {"allow": ["Read(./資料/🔒.md)", "Bash(curl *)"]},\n  "sandbox": {"failIfUn"}\n}')

t.move_to("curl")
vim.lsp.buf.hover()
local window = t.await("the hover", function() return vim.b.lsp_floating_preview end)
t.contains(table.concat(vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(window), 0, -1, true), "\n"), "curl")

-- A script has no insert mode, so the completion is requested and applied by hand.
t.move_to('failIfUn"')
local position = vim.lsp.util.make_position_params(0, client.offset_encoding)
local completions = client:request_sync("textDocument/completion", position, 120000).result
local item = vim.iter(completions.items or completions):find(function(item) return item.label == "failIfUnavailable" end)
assert(item, vim.inspect(completions))
item.textEdit.newText = tostring(require("vim.lsp._snippet_grammar").parse(item.textEdit.newText))
vim.lsp.util.apply_text_edits({ item.textEdit }, vim.api.nvim_get_current_buf(), client.offset_encoding)
t.contains(t.text(), '"sandbox": {"failIfUnavailable"')
