if vim.g.loaded_cllint then
  return
end
vim.g.loaded_cllint = true

if vim.fn.has('nvim-0.11') == 0 then
  vim.notify('cllint needs Neovim 0.11 or later', vim.log.levels.WARN)
  return
end

vim.lsp.enable('cllint')

vim.api.nvim_create_autocmd('FileType', {
  group = vim.api.nvim_create_augroup('cllint', {}),
  pattern = { 'opencl', unpack(require('cllint.filetype').hosts) },
  callback = function(event)
    require('cllint').on_filetype(event.buf)
  end,
})

vim.api.nvim_create_user_command('Cllint', function(command)
  require('cllint.commands').run(unpack(command.fargs))
end, {
  desc = 'Explain a rule, pick a device, build with it, or restart the server',
  nargs = '+',
  complete = function(lead, line)
    return require('cllint.commands').complete(lead, line)
  end,
})
