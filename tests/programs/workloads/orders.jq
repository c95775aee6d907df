# Builds, serialises, parses, groups and searches a few thousand records.
[range(4000) | {
  id: .,
  customer: "customer-\(. * 7919 % 97)",
  lines: [range(. % 5 + 1) as $line | {sku: "sku-\((. + $line) * 31 % 211)", cents: (. * $line % 999)}]
}]
| tojson | fromjson
| (group_by(.customer) | map({key: .[0].customer, value: (map(.lines[].cents) | add)}) | from_entries),
  (reduce .[].lines[] as $line ({}; .[$line.sku] += 1) | to_entries | sort_by(-.value, .key) | .[:20]),
  (map(.customer | select(test("-[1-3]7$")) | gsub("[aeiou]"; "_")) | unique),
  ([paths(type == "number")] | length)
