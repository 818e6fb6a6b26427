# Makes ci/planted's scorecard from its array of bugs: JSON if $json, and a table if not.

def median: sort | if length == 0 then null else (.[(length - 1) / 2 | floor] + .[length / 2 | floor]) / 2 end;

# Scores an array of catches, in which a miss is null. A miss counts as slower than any catch.
def score:
  {caught: map(values) | length,
   median_seconds: (map(.seconds // infinite) | median | if isinfinite then null else . end),
   median_steps: map(.steps | values) | median};

def scorecard:
  {verdict: (if all(.caught) then "pass" else "fail" end),
   planted: length,
   layers: (map(.caught.layer // "missed") | group_by(.) | map({(.[0]): length}) | add),
   fuzzers: map(.caught | if .layer == "fuzzers" then . else null end) | score,
   unguided: (if $unguided then map(.unguided) | score else null end),
   bugs: .};

def figure: if . == null then "-" else . * 10 | round / 10 | tostring end;
def spaces($width): [range($width - length) | " "] | add // "";
def left($width): . + spaces($width);
def right($width): spaces($width) + .;

def line:
  [(.[0] | left(42)), (.[1] | left(10)), (.[2] | right(7)), (.[3] | right(5)),
   (.[4] | select($unguided) | right(8)), " " + .[5]] | join(" ");

def summary($who; $planted):
  "\($who) caught \(.caught) of \($planted). " +
  "Median seconds: \(.median_seconds | figure). Median steps: \(.median_steps | figure).";

def table:
  .planted as $planted
  | (["bug", "caught by", "seconds", "steps", "unguided", "signature"] | line),
    (.bugs[] | [.name, .caught.layer // "MISSED", (.caught.seconds, .caught.steps, .unguided.seconds | figure),
                .caught.signature // "-"] | line),
    (.fuzzers | select(.caught > 0 and $planted > 1) | "", summary("The fuzzers"; $planted)),
    (.unguided | values | summary("Unguided, they"; $planted));

scorecard | if $json then . else table end
