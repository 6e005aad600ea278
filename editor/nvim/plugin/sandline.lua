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

local function command(name, action, options)
  vim.api.nvim_create_user_command(name, function(call)
    require("sandline")[action](call)
  end, options)
end

command("SandlineTerminal", "terminal", {
  desc = "Open a sandboxed shell, or run a command in the sandbox; ! trusts the project",
  nargs = "?",
  bang = true,
  complete = "shellcmdline",
})
command("SandlineExplain", "explain", {
  desc = "Say what Claude Code would do with a command",
  nargs = 1,
  complete = "shellcmdline",
})
command("SandlineDeny", "deny", {
  desc = "Deny the agent a file or folder, by default the current file",
  nargs = "?",
  complete = "file",
})
command("SandlineHarden", "harden", { desc = "Add a sound baseline to the project's settings, unsaved" })
command("SandlineReport", "report", { desc = "Show the boundary in writing" })
