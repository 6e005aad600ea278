---@type vim.lsp.Config
return {
  cmd = { "sandline", "serve" },
  -- The server knows which files of these languages matter, and ignores the rest.
  filetypes = { "json", "jsonc", "markdown", "yaml" },
  root_dir = function(buffer, on_dir)
    on_dir(require("sandline").root(buffer))
  end,
  handlers = {
    ["workspace/applyEdit"] = function(...)
      return require("sandline").apply_edit(...)
    end,
  },
}
