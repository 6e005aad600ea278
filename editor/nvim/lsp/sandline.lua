---@type vim.lsp.Config
return {
  cmd = { "sandline", "serve" },
  filetypes = { "json", "jsonc" },
  root_dir = function(buffer, on_dir)
    on_dir(require("sandline").root(buffer))
  end,
}
