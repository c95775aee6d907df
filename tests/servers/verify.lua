-- A wrk script. Compares each response with a file, and ends with a line of counts in JSON.
local worker, expected
correct = 0 -- global, so that done() can fetch it from the worker's state

function setup(thread)
  assert(not worker, "this script takes one thread")
  worker = thread
end

function init(args)
  expected = assert(io.open(args[#args], "rb")):read("*a")
end

function response(status, _, body)
  if status == 200 and body == expected then correct = correct + 1 end
end

function done(summary)
  local errors = summary.errors
  print(string.format(
    '{"requests": %d, "correct": %d, "connect": %d, "read": %d, "write": %d, "timeout": %d}',
    summary.requests, worker:get("correct"), errors.connect, errors.read, errors.write,
    errors.timeout))
end
