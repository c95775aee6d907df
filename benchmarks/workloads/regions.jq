# Revenue, best customers and vocabulary of each region.
map(. + {total: (.items | map(.quantity * .price) | add), words: [.note | scan("[a-z]+")]})
| group_by(.region)[]
| {
    region: .[0].region,
    revenue: (map(.total) | add),
    best: (sort_by(-.total)[:10] | map("\(.customer) #\(.id): \(.total)")),
    products: ([.[].items[].product] | unique | length),
    words: ([.[].words[]] | group_by(.) | map({key: .[0], value: length}) | from_entries)
  }
