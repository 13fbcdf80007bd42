local filetype = require('cllint.filetype')

---@type vim.lsp.Config
return {
  cmd = { 'cllint', 'lsp' },
  filetypes = { 'opencl', unpack(filetype.hosts) },
  root_dir = function(buffer, start)
    if filetype.may_hold_kernel(buffer) then
      start(vim.fs.root(buffer, { 'cllint.toml', 'compile_flags.txt', '.git' }))
    end
  end,
  settings = { cllint = vim.empty_dict() },
  handlers = {
    ['cllint/status'] = function(_, status)
      require('cllint').remember_status(status)
    end,
  },
}
