local filetype = require('cllint.filetype')

---@type vim.lsp.Config
return {
  cmd = { 'cllint', 'lsp' },
  filetypes = { 'opencl', unpack(filetype.hosts) },
  root_dir = function(buffer, start)
    if filetype.may_hold_kernel(buffer) then
      start(require('cllint.workspace').root(buffer))
    end
  end,
  on_init = function()
    vim.schedule(function()
      vim.iter(vim.api.nvim_list_bufs()):each(require('cllint.workspace').adopt)
    end)
  end,
  settings = { cllint = vim.empty_dict() },
  handlers = {
    ['cllint/status'] = function(_, status)
      require('cllint').remember_status(status)
    end,
  },
}
