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
  on_attach = function(_, buffer)
    -- In a host file, this would turn on the lenses of its own server too.
    local is_wanted = vim.g.cllint_lenses ~= false and vim.bo[buffer].filetype == 'opencl'
    if is_wanted and vim.fn.has('nvim-0.12') == 1 then
      vim.lsp.codelens.enable(true, { bufnr = buffer })
    end
  end,
  settings = { cllint = vim.empty_dict() },
  handlers = {
    ['cllint/status'] = function(_, status)
      require('cllint').remember_status(status)
    end,
  },
}
