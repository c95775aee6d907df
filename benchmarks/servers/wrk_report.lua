-- Makes wrk fail if any request did, and end its output with one line of JSON.
function done(summary, latency)
  for kind, count in pairs(summary.errors) do
    if count > 0 then
      io.stderr:write(string.format("%d %s errors\n", count, kind))
      os.exit(1)
    end
  end
  print(string.format('{"requests": %d, "requests_per_second": %f, "p99_ms": %f}',
    summary.requests, summary.requests / summary.duration * 1e6, latency:percentile(99) / 1000))
end
