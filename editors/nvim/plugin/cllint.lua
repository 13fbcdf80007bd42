if vim.g.loaded_cllint then
  return
end
vim.g.loaded_cllint = true

if vim.fn.has('nvim-0.11') == 0 then
  vim.notify('cllint needs Neovim 0.11 or later', vim.log.levels.WARN)
  return
end

vim.lsp.enable('cllint')

local group = vim.api.nvim_create_augroup('cllint', {})

vim.api.nvim_create_autocmd({ 'BufReadPost', 'BufNewFile' }, {
  group = group,
  -- By then the filetype is known, and has attached what it does.
  callback = vim.schedule_wrap(function(event)
    require('cllint.workspace').adopt(event.buf)
  end),
})

vim.api.nvim_create_autocmd('FileType', {
  group = group,
  pattern = { 'opencl', unpack(require('cllint.filetype').hosts) },
  callback = function(event)
    require('cllint').on_filetype(event.buf)
  end,
})

vim.api.nvim_create_user_command('Cllint', function(command)
  require('cllint.commands').run(command.fargs[1], command.args:match('^%S+%s+(.+)'))
end, {
  desc = 'Set up a project, explain a rule, build with a driver, or restart the server',
  nargs = '+',
  complete = function(lead, line)
    return require('cllint.commands').complete(lead, line)
  end,
})
