-- Learns which word follows each pair of words in a file, then writes as many lines of its own.
math.randomseed(1)

for _, path in ipairs(arg) do
  local followers, openings = {}, {}
  for line in io.lines(path) do
    local words = {}
    for word in line:gmatch("%a+") do words[#words + 1] = word end
    openings[#openings + 1] = { words[1], words[2] }
    for i = 3, #words do
      local key = words[i - 2] .. " " .. words[i - 1]
      followers[key] = followers[key] or {}
      table.insert(followers[key], words[i])
    end
  end
  for _, opening in ipairs(openings) do
    local words = { table.unpack(opening) }
    while #words < 30 do
      local choices = followers[words[#words - 1] .. " " .. words[#words]]
      if not choices then break end
      words[#words + 1] = choices[math.random(#choices)]
    end
    io.write((table.concat(words, " "):gsub("^%a", string.upper)), ".\n")
  end
end
