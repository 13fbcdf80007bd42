--- The subcommands of `:Cllint`.
local M = {}

---@class cllint.Device
---@field selector string
---@field name string
---@field platform string

---@param message string
---@param level? integer
local function say(message, level)
  vim.notify('cllint: ' .. message, level)
end

---@return vim.lsp.Client?
local function current_client()
  return vim.lsp.get_clients({ name = 'cllint', bufnr = 0 })[1]
end

---@param client vim.lsp.Client
---@param method string
---@param params table
---@param on_result fun(result: any)
---@return integer? id
local function request(client, method, params, on_result)
  ---@diagnostic disable-next-line: param-type-mismatch
  local _, id = client:request(method, params, function(problem, result)
    if problem then
      say(problem.message, vim.log.levels.ERROR)
    else
      on_result(result)
    end
  end)
  return id
end

---@param client vim.lsp.Client
---@return string?
local function rule_at_cursor(client)
  local namespace = vim.lsp.diagnostic.get_namespace(client.id)
  local line, column = vim.fn.line('.') - 1, vim.fn.col('.') - 1
  local on_line = vim.tbl_filter(function(found)
    return found.code ~= nil
  end, vim.diagnostic.get(0, { namespace = namespace, lnum = line }))
  -- Of findings within each other, the innermost starts last.
  local under = vim.iter(on_line):rfind(function(found)
    return (found.lnum < line or found.col <= column)
      and (found.end_lnum > line or column < found.end_col)
  end)
  local found = under or on_line[1]
  return found and tostring(found.code)
end

--- Calls `use` with the given choice, or else with one that the user picks.
---@param given string?
---@param prompt string
---@param choices string[]
---@param use fun(choice: string)
local function choose(given, prompt, choices, use)
  if given then
    return use(given)
  end
  vim.ui.select(choices, { prompt = prompt, format_item = tostring }, function(choice)
    if choice then
      use(choice)
    end
  end)
end

--- The last build's request.
---@type integer?
local build_id

---@type table<string, fun(client: vim.lsp.Client, argument?: string)>
local commands = {}

function commands.explain(client, rule)
  rule = rule or rule_at_cursor(client)
  if not rule then
    return say('this line has no finding; name a rule', vim.log.levels.WARN)
  end
  request(client, 'cllint/explain', { rule = rule }, function(result)
    vim.lsp.util.open_floating_preview(
      vim.split(result.markdown, '\n'),
      'markdown',
      { focus_id = 'cllint' }
    )
  end)
end

function commands.init(client)
  request(client, 'cllint/init', { uri = vim.uri_from_bufnr(0) }, function(result)
    vim.cmd.split(vim.fn.fnameescape(vim.uri_to_fname(result.uri)))
    say('wrote cllint.toml, with these guesses:\n' .. table.concat(result.guesses, '\n'))
  end)
end

function commands.target(client, given)
  local uri = vim.uri_from_bufnr(0)
  request(client, 'cllint/targets', vim.empty_dict(), function(targets)
    choose(given, 'Target of the project', targets, function(target)
      request(client, 'cllint/setTarget', { uri = uri, target = target }, function(edit)
        vim.lsp.util.apply_workspace_edit(edit, client.offset_encoding)
        say(('the target is %s; :wall saves the settings'):format(target))
      end)
    end)
  end)
end

function commands.variant(client, given)
  local uri = vim.uri_from_bufnr(0)
  request(client, 'cllint/variants', { uri = uri }, function(result)
    choose(given, 'Variant to show', result.variants, function(variant)
      request(client, 'cllint/variants', { uri = uri, show = variant }, function()
        say('showing ' .. variant)
      end)
    end)
  end)
end

function commands.coverage(client)
  request(client, 'cllint/coverage', vim.empty_dict(), function(rows)
    local items = vim.tbl_map(function(row)
      local name = row.name ~= vim.NIL and row.name or '?'
      local verdict = ('%s: %s, races %s'):format(name, row.status, row.races)
      return {
        filename = vim.uri_to_fname(row.location.uri),
        lnum = row.location.range.start.line + 1,
        text = table.concat({ verdict, unpack(row.reasons) }, '; '),
      }
    end, rows)
    vim.fn.setqflist({}, ' ', { title = 'cllint coverage', items = items })
    vim.cmd.copen()
  end)
end

---@param device? cllint.Device
local function use_device(device)
  if not device then
    return
  end
  local chosen = { cllint = { device = device.selector } }
  vim.lsp.config('cllint', { settings = chosen })
  for _, client in ipairs(vim.lsp.get_clients({ name = 'cllint' })) do
    client.settings = vim.tbl_deep_extend('force', client.settings, chosen)
    client:notify('workspace/didChangeConfiguration', { settings = client.settings })
  end
  say('real builds use ' .. device.name)
end

function commands.device(client)
  request(client, 'cllint/devices', vim.empty_dict(), function(result)
    if #result.devices == 0 then
      local reasons = table.concat(result.problems, '\n')
      return say(
        'no OpenCL device was found; `cllint doctor` says why\n' .. reasons,
        vim.log.levels.WARN
      )
    end
    local current = vim.tbl_get(client.settings, 'cllint', 'device')
    vim.ui.select(result.devices, {
      prompt = 'Device for real builds',
      format_item = function(device)
        local mark = device.selector == current and ', chosen' or ''
        return ('%s (%s)%s'):format(device.name, device.platform, mark)
      end,
    }, use_device)
  end)
end

function commands.build(client)
  build_id = request(client, 'cllint/build', { uri = vim.uri_from_bufnr(0) }, function(result)
    say(result.message, result.outcome == 'built' and vim.log.levels.INFO or vim.log.levels.WARN)
  end)
end

function commands.cancel(client)
  if build_id and client.requests[build_id] then
    client:cancel_request(build_id)
  end
end

function commands.restart(client)
  local buffers = vim.tbl_keys(client.attached_buffers)
  local config = vim.deepcopy(assert(vim.lsp.config.cllint))
  config.root_dir = client.root_dir
  client:stop()
  for _, buffer in ipairs(buffers) do
    vim.lsp.start(config, { bufnr = buffer })
  end
end

---@param name string
---@param argument? string
function M.run(name, argument)
  local client = current_client()
  if not commands[name] then
    say(
      ('`%s` is none of %s'):format(name, table.concat(M.complete('', ''), ', ')),
      vim.log.levels.ERROR
    )
  elseif not client then
    say('the server is not attached to this buffer; see :checkhealth cllint', vim.log.levels.ERROR)
  else
    commands[name](client, argument)
  end
end

---@return string[]
local function rule_names()
  local client = current_client()
  ---@diagnostic disable-next-line: param-type-mismatch
  local answer = client and client:request_sync('cllint/rules', vim.empty_dict())
  return vim.tbl_map(function(rule)
    return rule.name
  end, answer and answer.result or {})
end

---@param lead string The word being typed.
---@param line string
---@return string[]
function M.complete(lead, line)
  local words = line:match('explain%s') and rule_names() or vim.tbl_keys(commands)
  table.sort(words)
  return vim.tbl_filter(function(word)
    return vim.startswith(word, lead)
  end, words)
end

return M
