-- Requests as a test tool sends them: varied targets, a token, and a JSON body on every fourth.
-- The argument is how many go out at once on a connection.
local batches, turn = {}, 0

function init(args)
  for b = 1, 4096 do
    local batch = ""
    for i = 1, tonumber(args[1]) do
      local headers = {
        ["User-Agent"] = "fuzzer/1.0", ["Accept"] = "*/*", ["Accept-Encoding"] = "gzip, deflate",
        ["Authorization"] = "Bearer 6a3e9b221eb250de6e79101239eeac16",
      }
      if (b + i) % 4 == 0 then
        headers["Content-Type"] = "application/json"
        batch = batch .. wrk.format("POST", "/pets", headers, '{"name":"pet' .. math.random(1e6) .. '","tags":["a","b"]}')
      else
        batch = batch .. wrk.format("GET", "/pets/" .. math.random(1e6) .. "?limit=" .. math.random(50), headers)
      end
    end
    batches[b] = batch
  end
end

function request()
  turn = turn % #batches + 1
  return batches[turn]
end
