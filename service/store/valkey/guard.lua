-- This goes before a user's script, on one line, and takes the place of the server's own API there. It is preceded by
-- the locals `commands`, which has {first, last, step, count, writes} for each that the script may call; `shared`, which
-- is true at the place in KEYS of each key that players share; and `shift`, which is nil unless keys expire.
-- With a shift, the last of ARGV is the traffic's time, and a key's deadline is stored that much later than it is.
local redis = (function(real)
  local now = shift and tonumber(table.remove(ARGV))
  local absent = KEYS[1] .. '\0expired'
  local declared = {}
  for i, key in ipairs(KEYS) do declared[key] = i end

  local function refuse(reason) error('grind refuses this: ' .. reason, 0) end

  -- A key that has expired is hidden from a read, since a request at an earlier time may still follow.
  local function admit(words, i, writes)
    local key = words[i]
    if not declared[key] then refuse(words[1] .. ' uses a key that is not among the keys of its step') end
    if not shift then return end
    local deadline = real.call('PEXPIRETIME', key)
    if deadline < 0 or deadline - shift > now then return end
    if writes then real.call('UNLINK', key) else words[i] = absent end
  end

  -- Each way to give a lifetime, with its unit in milliseconds, and whether it runs from now.
  local function unitOf(word)
    if word == 'EX' or word == 'EXPIRE' or word == 'SETEX' then return 1000, true end
    if word == 'PX' or word == 'PEXPIRE' or word == 'PSETEX' then return 1, true end
    if word == 'EXAT' or word == 'EXPIREAT' then return 1000, false end
    if word == 'PXAT' or word == 'PEXPIREAT' then return 1, false end
  end

  local function deadlineOf(key, word, given)
    local unit, isRelative = unitOf(word)
    local amount = tonumber(given)
    if not shift then refuse('a script must spell out ' .. word .. ' in its own text') end
    if shared[declared[key]] then
      refuse('each player has a clock of their own, so a key that expires needs the player, the event or a bucket in it')
    end
    if not amount or amount % 1 ~= 0 then refuse(word .. ' takes a whole number') end
    if amount > 1e11 and unit == 1000 then refuse(word .. ' takes seconds, and a time is sent in milliseconds') end
    return string.format('%.0f', amount * unit + (isRelative and now or 0) + shift)
  end

  local function moveDeadline(words)
    local name, key = words[1], words[2]
    if name == 'SETEX' or name == 'PSETEX' then
      return {'SET', key, words[4], 'PXAT', deadlineOf(key, name, words[3])}
    elseif unitOf(name) then
      words[1], words[3] = 'PEXPIREAT', deadlineOf(key, name, words[3])
    elseif name == 'SET' or name == 'GETEX' then
      local i = name == 'SET' and 4 or 3
      while i < #words do
        local option = string.upper(words[i])
        if unitOf(option) then words[i], words[i + 1] = 'PXAT', deadlineOf(key, option, words[i + 1]) end
        i = i + ((unitOf(option) or string.sub(option, 1, 2) == 'IF') and 2 or 1)
      end
    end
    return words
  end

  local function send(through, ...)
    local words = {...}
    local name = string.upper(tostring(words[1]))
    local spec = commands[name]
    if not spec then refuse(name .. ' is not a command that this step may use and spells out') end
    words[1] = name
    -- The spec counts words from 0, and Lua from 1.
    local first, last, step, count, writes = unpack(spec)
    for i = first + 1, last < 0 and #words or last + 1, step do admit(words, i, writes) end
    if count > 0 then
      for i = 1, tonumber(words[count + 1]) or 0 do admit(words, count + 1 + i, writes) end
    end
    if shift and (name == 'TTL' or name == 'PTTL' or name == 'EXPIRETIME' or name == 'PEXPIRETIME') then
      local stored = real.call('PEXPIRETIME', words[2])
      if stored < 0 then return stored end
      local milliseconds = stored - shift - (string.sub(name, -3) == 'TTL' and now or 0)
      return string.sub(name, 1, 1) == 'P' and milliseconds or math.floor((milliseconds + 500) / 1000)
    end
    return through(unpack(moveDeadline(words)))
  end

  return {
    call = function(...) return send(real.call, ...) end,
    pcall = function(...) return send(real.pcall, ...) end,
    error_reply = real.error_reply, status_reply = real.status_reply, sha1hex = real.sha1hex,
  }
end)(redis);
-- These hide every other way to the server's API, and to what the guard goes by.
local server, _G, getfenv, setfenv, load, loadstring, commands, shared, shift = redis;
