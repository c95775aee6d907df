-- The parts of Lua that move pointers about: its stack, its parser, its patterns and its buffers.
local function depth(n, ...)
  if n == 0 then return select("#", ...) end
  return 1 + depth(n - 1, n % 50 == 0 and n or nil, table.unpack({ ... }, 1, n % 7))
end
print(depth(20000))
print(pcall(function() local function f() return 1 + f() end return f() end) == false)

for size = 0, 300 do
  local text = ("ab(c)d "):rep(size)
  local source = ("return %q, %d.5e1, {%s}"):format(text, size, ("1,"):rep(size))
  local copy, number, list = load(string.dump(assert(load(source)), size % 2 == 0))()
  assert(copy == text and #list == size)
  table.move(list, 1, size, 3)
  table.insert(list, size)
  local packed = string.pack("<s2zi7d", text, text, -size, number)
  print(select(2, text:gsub("%b()", "%0%0")), text:find("%f[%w]d $"), text:find("d x", 1, true),
    #text:reverse():upper(), select(3, string.unpack("<s2zi7d", packed)), #list)
end

local wide = utf8.char(0x41, 0xe9, 0x20ac, 0x1f600):rep(100)
print(utf8.len(wide), utf8.offset(wide, -1), utf8.len(wide:sub(1, -2)))
print(load("x = = 1"), pcall(string.rep, "x", -1), debug.traceback("here", 1):match("^here"))

local weak = setmetatable({}, { __mode = "k" })
for i = 1, 1000 do weak[setmetatable({}, { __gc = function() end })] = i end
collectgarbage()
collectgarbage()
print(next(weak))
