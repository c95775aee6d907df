# Turns a --help text into roff. It has usage lines, paragraphs, and indented items whose term is
# followed by two spaces or by a line that is indented further.

function roff(text) {
  gsub(/\\/, "\\e", text)
  gsub(/-/, "\\-", text)
  gsub(/'/, "\\(aq", text)
  sub(/^ +/, "", text)
  return "\\&" text
}

/^Usage: / || (usage && /^ +oscar /) {
  sub(/^Usage:/, "")
  print "\\fB" roff($0) "\\fR\n.br"
  usage = 1
  next
}

usage { print ".PP"; usage = 0 }

/^$/ { print ".PP"; next }

/^  [^ ]/ || /^ +-[-A-Za-z]/ {
  sub(/^ +/, "")
  gap = index($0, "  ")
  print ".TP\n\\fB" roff(gap ? substr($0, 1, gap - 1) : $0) "\\fR"
  if (gap) print roff(substr($0, gap))
  next
}

{ print roff($0) }
