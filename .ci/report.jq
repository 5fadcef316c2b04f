# Turns the events of `go test -json` into a report: a line for each package that passed,
# the output of whatever did not pass, and last the names of the tests that failed or
# were skipped. It exits with 1 if there are such tests.

def name: "\(.Package // .ImportPath) \(.Test // "")";

# A package without tests is reported as skipped, and counts as passed.
def passed: .Action == "pass" or (.Action == "skip" and .Test == null);

INDEX(.[] | select(passed); name) as $passed
| [.[] | select(.Test and (.Action | IN("fail", "skip"))) | "\(.Action): \(name)\n"] as $names
| (.[] | select(.Action == "pass" and .Test == null) | "ok \(.Package) \(.Elapsed)s\n"),
  (.[] | select($passed[name] | not) | .Output // empty | select(startswith("=== ") | not)),
  $names[],
  (select($names != []) | "" | halt_error(1))
