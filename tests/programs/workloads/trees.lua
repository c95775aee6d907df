-- Tables, strings, closures and coroutines, under both garbage collectors.
local function tree(depth, label)
  if depth == 0 then return { label = label } end
  return { tree(depth - 1, label .. "l"), tree(depth - 1, label .. "r") }
end

local function leaves(root)
  local function walk(node)
    if node.label then return coroutine.yield(node.label) end
    walk(node[1])
    walk(node[2])
  end
  return coroutine.wrap(function() walk(root) end)
end

for _, collector in ipairs({ "incremental", "generational" }) do
  collectgarbage(collector)
  for round = 1, 20 do
    local labels, hash = {}, 0
    for label in leaves(tree(10, collector .. round)) do
      labels[#labels + 1] = label:reverse():gsub("lr", "<%0>")
    end
    table.sort(labels)
    local text = table.concat(labels, ",")
    for i = 1, #text, 7 do hash = (hash * 31 + text:byte(i)) % 1000000007 end
    print(collector, round, #text, hash, select(2, pcall(error, labels[round], 0)))
  end
end
