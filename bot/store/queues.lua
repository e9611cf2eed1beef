-- The store's atomic steps. ARGV[1] is the highest write sequence number that the client has seen. Each further
-- argument is a step: a MessagePack array of its name and its arguments. The reply is the current sequence number and
-- the steps' results. Redis has no rollback, so each step checks first and writes last. Times are in seconds.
--
--   leleka:queue:NAME       hash: state, token, until, tries     leleka:log          stream: queue, line
--   leleka:items:NAME       list, oldest first                   leleka:logged:NAME  list of the queue's log ids
--   leleka:due:NS           queue names by when they are due     leleka:seen:ID, leleka:slot:NAME, leleka:value:NAME
--   leleka:foreground:NS    those that hold a foreground item    leleka:metadata     hash
--   leleka:status           hash: sequence, lost, latest, skew, erased, rewritten

local call = redis.call
local LOG, STATUS, METADATA = 'leleka:log', 'leleka:status', 'leleka:metadata'
local CLOCK_RESOLUTION = 1
local MIN_REWRITE_INTERVAL, MAX_REWRITE_INTERVAL = 60, 86400
local steps = {}

local clock = call('TIME')
local system_time = clock[1] + clock[2] / 1e6
local status = call('HMGET', STATUS, 'sequence', 'lost', 'latest', 'skew')
local sequence, latest, skew = tonumber(status[1] or 0), tonumber(status[3] or 0), tonumber(status[4] or 0)

-- The store's time is the system time plus `skew`, which grows whenever the system clock steps back.
if system_time + skew < latest then
  skew = latest - system_time
  redis.pcall('HSET', STATUS, 'skew', skew)
end
local now = system_time + skew

-- Every write of a value increments `sequence`, so it decreases only when Redis restarts from older data.
local has_lost_data = status[2] or sequence < tonumber(ARGV[1])
if has_lost_data and not status[2] then redis.pcall('HSET', STATUS, 'lost', 1) end

local function record_time()
  if now > latest + CLOCK_RESOLUTION then
    call('HSET', STATUS, 'latest', now)
    latest = now
  end
end

local function increment_sequence() sequence = call('HINCRBY', STATUS, 'sequence', 1) end
local function mark_erased() call('HSET', STATUS, 'erased', 1) end

local function format_ms(seconds) return string.format('%d', math.ceil(seconds * 1000)) end
local function get_queue_key(name) return 'leleka:queue:' .. name end
local function get_items_key(name) return 'leleka:items:' .. name end
local function get_logged_key(name) return 'leleka:logged:' .. name end
local function get_due_key(name) return 'leleka:due:' .. string.match(name, '^[^:]*') end
local function get_foreground_key(name) return 'leleka:foreground:' .. string.match(name, '^[^:]*') end
local function get_log_time(log_id) return string.match(log_id, '^%d+') / 1000 end
local function is_holder(name, token) return call('HGET', get_queue_key(name), 'token') == token end

local function reschedule(name, due)
  call('ZADD', get_due_key(name), 'XX', due, name)
  call('ZADD', get_foreground_key(name), 'XX', due, name)
end

local function enqueue_messages(queue_messages)
  for _, entry in ipairs(queue_messages) do
    local name = entry.queue
    call('RPUSH', get_items_key(name), entry.item)
    local held_until = call('HGET', get_queue_key(name), 'until')
    call('ZADD', get_due_key(name), 'LT', held_until or now, name)
    if not entry.is_background then call('ZADD', get_foreground_key(name), 'LT', held_until or now, name) end
    record_time()
  end
end

-- The token lives beside the state, so the key must outlast the lease, and still go if its holder never returns.
local function extend_key_ttl(key, seconds)
  if call('TTL', key) < seconds + 3600 then call('PEXPIRE', key, format_ms(seconds + 3600)) end
end

local function grant_lease(name, token, seconds)
  local key = get_queue_key(name)
  local fields = call('HMGET', key, 'state', 'tries')
  local tries = (fields[2] or 0) + 1
  call('HSET', key, 'token', token, 'until', now + seconds, 'tries', tries)
  extend_key_ttl(key, seconds)
  record_time()
  local is_background = call('ZSCORE', get_foreground_key(name), name) and 0 or 1
  return {name, fields[1], call('LINDEX', get_items_key(name), 0), tries, is_background}
end

local function add_log(name, id, line)
  call('RPUSH', get_logged_key(name), call('XADD', LOG, id, 'queue', name, 'line', line))
end

function steps.enqueue_batches(batches, ttl_seconds)
  for _, batch in ipairs(batches) do
    if call('SET', 'leleka:seen:' .. batch.id, 1, 'NX', 'PX', format_ms(ttl_seconds)) then enqueue_messages(batch.queue_messages) end
  end
end

function steps.acquire_lease(token, name, seconds)
  if tonumber(call('HGET', get_queue_key(name), 'until') or 0) > now then return {} end
  return {grant_lease(name, token, seconds)}
end

function steps.acquire_due_leases(token, namespace, seconds, limit, background_limit)
  local leases, is_leased = {}, {}
  local function lease_from(key, count)
    for _, name in ipairs(call('ZRANGE', key, '-inf', now, 'BYSCORE', 'LIMIT', 0, count)) do
      if not is_leased[name] then
        is_leased[name] = true
        table.insert(leases, grant_lease(name, token, seconds))
        reschedule(name, now + seconds)
      end
    end
  end
  lease_from(get_foreground_key(namespace), limit)
  lease_from(get_due_key(namespace), math.min(limit - #leases, background_limit))
  return leases
end

function steps.extend_lease(name, token, seconds)
  if not is_holder(name, token) then return 0 end
  call('HSET', get_queue_key(name), 'until', now + seconds)
  extend_key_ttl(get_queue_key(name), seconds)
  reschedule(name, now + seconds)
  record_time()
  return 1
end

function steps.commit(name, token, had_item, commit, retention)
  if not is_holder(name, token) then return 0 end
  local key, logged = get_queue_key(name), get_logged_key(name)
  call('DEL', key)
  if commit.state then
    call('HSET', key, 'state', commit.state)
    call('PEXPIRE', key, format_ms((commit.timer_delay or 0) + (commit.ttl_seconds or retention.state)))
  end
  if had_item then call('LPOP', get_items_key(name)) end
  if call('EXISTS', get_items_key(name)) == 1 then
    reschedule(name, now)
  else
    call('ZREM', get_foreground_key(name), name)
    if commit.timer_delay then
      call('ZADD', get_due_key(name), now + commit.timer_delay, name)
    else
      call('ZREM', get_due_key(name), name)
    end
  end
  record_time()
  enqueue_messages(commit.queue_messages)

  if commit.erase_log then
    for _, id in ipairs(call('LRANGE', logged, 0, -1)) do call('XDEL', LOG, id) end
    call('DEL', logged)
    mark_erased()
  elseif retention.log > 0 and #commit.log > 0 then
    for _, line in ipairs(commit.log) do add_log(name, '*', line) end
    call('PEXPIRE', logged, format_ms(retention.log))
    -- A chat that is never idle would otherwise keep the ids of purged lines forever.
    while get_log_time(call('LINDEX', logged, 0)) < system_time - retention.log - 1 do call('LPOP', logged) end
  end
  return 1
end

function steps.reserve_slot(name, interval, burst)
  local key = 'leleka:slot:' .. name
  local slot = math.max(now, tonumber(call('GET', key) or 0))
  call('SET', key, slot + interval, 'PX', format_ms(slot + interval - now + 1))
  record_time()
  return format_ms(math.max(0, slot - now - (burst - 1) * interval))
end

function steps.get(names)
  local values = {}
  for index, name in ipairs(names) do values[index] = call('GET', 'leleka:value:' .. name) end
  return values
end

function steps.set(name, value)
  call('SET', 'leleka:value:' .. name, value)
  increment_sequence()
end

function steps.get_metadata(name) return call('HGET', METADATA, name) end

function steps.set_metadata(name, value)
  call('HSET', METADATA, name, value)
  increment_sequence()
end

function steps.swap(swaps, queue_messages)
  for _, swap in ipairs(swaps) do
    if (call('GET', 'leleka:value:' .. swap.name) or nil) ~= swap.old then return 0 end
  end
  for _, swap in ipairs(swaps) do
    local key = 'leleka:value:' .. swap.name
    if swap.new and swap.new ~= swap.old then
      call('SET', key, swap.new)
    elseif swap.old and not swap.new then
      call('DEL', key)
      mark_erased()
    end
  end
  enqueue_messages(queue_messages)
  increment_sequence()
  return 1
end

function steps.purge_expired(log_retention)
  call('XTRIM', LOG, 'MINID', format_ms(system_time - log_retention))
end

-- Returns 1 to the one client that must rewrite the append-only file. Keys that expire set no `erased` flag.
function steps.reserve_rewrite()
  call('HSETNX', STATUS, 'rewritten', now)
  local erased, rewritten = unpack(call('HMGET', STATUS, 'erased', 'rewritten'))
  if now - rewritten < (erased and MIN_REWRITE_INTERVAL or MAX_REWRITE_INTERVAL) then return 0 end
  call('HDEL', STATUS, 'erased')
  call('HSET', STATUS, 'rewritten', now)
  return 1
end

steps.mark_erased = mark_erased

function steps.check_data_loss() end

-- The sequence restarts above any number that a running client can have seen.
function steps.accept_data_loss()
  if not has_lost_data then return end
  sequence, has_lost_data = math.max(sequence, math.floor(now * 1e6)), false
  call('HSET', STATUS, 'sequence', string.format('%d', sequence))
  call('HDEL', STATUS, 'lost')
end

-- Starts a restore. Until `accept_data_loss` ends it, no worker can use the partial data.
function steps.clear(format_key, format_version)
  for _, key in ipairs(call('KEYS', 'leleka:*')) do
    if key ~= STATUS and key ~= METADATA then call('DEL', key) end
  end
  call('HSET', STATUS, 'lost', 1)
  call('SET', format_key, format_version)
end

function steps.dump_rows()
  local rows, names = {queues = {}, seen = {}, values = {}}, {}
  local function visit_keys(pattern, visit)
    for _, key in ipairs(call('KEYS', pattern .. '*')) do visit(string.sub(key, #pattern + 1), key) end
  end
  local function add_queue(name)
    if names[name] then return end
    names[name] = true
    local key, due = get_queue_key(name), call('ZSCORE', get_due_key(name), name)
    table.insert(rows.queues, {name, call('HGET', key, 'state'), call('LRANGE', get_items_key(name), 0, -1),
                               due and format_ms(due - skew), call('PEXPIRETIME', key)})
  end
  visit_keys(get_queue_key(''), add_queue)
  visit_keys(get_items_key(''), add_queue)
  visit_keys('leleka:seen:', function(id, key) table.insert(rows.seen, {id, call('PEXPIRETIME', key)}) end)
  visit_keys('leleka:value:', function(name, key) table.insert(rows.values, {name, call('GET', key)}) end)
  return {rows.queues, rows.seen, rows.values}
end

function steps.load_rows(rows, retention)
  for _, row in ipairs(rows) do
    if row.type == 'queue' then
      if row.state then
        call('HSET', get_queue_key(row.name), 'state', row.state)
        call('PEXPIREAT', get_queue_key(row.name), format_ms(row.expires))
      end
      for _, item in ipairs(row.items) do call('RPUSH', get_items_key(row.name), item) end
      if row.due then call('ZADD', get_due_key(row.name), row.due + skew, row.name) end
    elseif row.type == 'seen' then
      call('SET', 'leleka:seen:' .. row.id, 1, 'PXAT', format_ms(row.expires))
    elseif row.type == 'value' then
      call('SET', 'leleka:value:' .. row.name, row.value)
    else
      -- A stream's ids must rise, even if the clock that timed these lines was once set back.
      local last = call('XREVRANGE', LOG, '+', '-', 'COUNT', 1)[1]
      add_log(row.queue, format_ms(math.max(row.at, last and get_log_time(last[1]) or 0)) .. '-*', row.line)
      call('PEXPIREAT', get_logged_key(row.queue), format_ms(row.at + retention.log))
    end
  end
end

local ALLOWED_AFTER_DATA_LOSS = {
  get = true, get_metadata = true,
  dump_rows = true, clear = true, load_rows = true, accept_data_loss = true,
}

local function run_step(name, ...)
  if has_lost_data and not ALLOWED_AFTER_DATA_LOSS[name] then error({err = 'DATALOSS detected'}) end
  return steps[name](...)
end

-- A step that fails gets an error as its result, and the other steps still run.
local results = {}
for index = 2, #ARGV do
  local ok, result = pcall(run_step, unpack(cmsgpack.unpack(ARGV[index]), 1, 6))
  if ok then results[index - 1] = result or false else results[index - 1] = {err = result.err or result} end
end
return {sequence, results}
