if vim.fn.has("nvim-0.11") == 0 then
  vim.notify("sandline needs Neovim 0.11 or later", vim.log.levels.WARN)
  return
end

vim.lsp.enable("sandline")

-- An action may create a project's first settings file, and Neovim does not make its folder.
vim.api.nvim_create_autocmd("BufWritePre", {
  group = vim.api.nvim_create_augroup("sandline", {}),
  pattern = "*/.claude/settings*.json",
  callback = function(event)
    if vim.bo[event.buf].buftype == "" then
      vim.fn.mkdir(vim.fs.dirname(event.match), "p")
    end
  end,
})

-- With complete = "shellcmdline", Neovim would run the line's backquotes itself, outside the sandbox.
local function complete_line(_, line, cursor)
  return vim.fn.getcompletion(line:sub(1, cursor):match("%s(.*)") or "", "shellcmdline")
end

local function command(name, action, options)
  vim.api.nvim_create_user_command(name, function(call)
    require("sandline")[action](call)
  end, options)
end

command("SandlineTerminal", "terminal", {
  desc = "Open a sandboxed shell, or run a command in the sandbox; ! trusts the project",
  nargs = "?",
  bang = true,
  complete = complete_line,
})
command("SandlineClaude", "claude", {
  desc = "Open Claude Code in the sandbox; ! trusts the project",
  nargs = "*",
  bang = true,
})
command("SandlineExplain", "explain", {
  desc = "Say what Claude Code would do with a command",
  nargs = 1,
  complete = complete_line,
})
command("SandlineDeny", "deny", {
  desc = "Deny the agent a file or folder, by default the current file; or read, write or connect TARGET",
  nargs = "?",
  complete = "file",
})
command("SandlineAllow", "allow", { desc = "Allow read, write or connect TARGET", nargs = 1, complete = "file" })
command("SandlineInit", "init", { desc = "Set the project up for its toolchains, unsaved" })
command("SandlineTidy", "tidy", { desc = "Shorten the list of allow rules, unsaved" })
command("SandlineHistory", "history", { desc = "Show what the agent did in this project" })
command("SandlineHarden", "harden", { desc = "Add a sound baseline to the project's settings, unsaved" })
command("SandlineReport", "report", { desc = "Show the boundary in writing" })
command("SandlineBoundary", "boundary", { desc = "List what is hidden, writable and reachable, and what was blocked" })
command("SandlineAccess", "access", {
  desc = "Say whether a file, by default the current one, is hidden, read-only or writable",
  nargs = "?",
  complete = "file",
})
