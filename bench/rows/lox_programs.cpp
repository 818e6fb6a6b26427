// Programs in Lox. They give the heap the shape that a real interpreter does.

#include <sstream>
#include <stdexcept>

#include "bench/rows/row.h"
#include "lox/lox.h"

namespace midden::bench {
namespace {

constexpr const char* evaluator = R"(
class Scope {
  init(name, value, outer) { this.name = name; this.value = value; this.outer = outer; }
  find(name) {
    if (this.name == name) return this.value;
    return this.outer.find(name);
  }
}
class Number {
  init(value) { this.value = value; }
  eval(scope) { return this; }
}
class Variable {
  init(name) { this.name = name; }
  eval(scope) { return scope.find(this.name); }
}
class Sum {
  init(left, right) { this.left = left; this.right = right; }
  eval(scope) { return Number(this.left.eval(scope).value + this.right.eval(scope).value); }
}
class Let {
  init(name, bound, body) { this.name = name; this.bound = bound; this.body = body; }
  eval(scope) { return this.body.eval(Scope(this.name, this.bound.eval(scope), scope)); }
}

fun expression(depth, seed) {
  if (depth == 0) return Variable("x");
  if (depth == 1) return Sum(Variable("x"), Number(seed));
  var left = expression(depth - 1, seed + 1);
  var right = expression(depth - 2, seed + 2);
  if (depth == 4 or depth == 9) return Let("x", left, right);
  return Sum(left, right);
}

for (var program = 0; program < 24; program = program + 1) {
  var tree = expression(15, program);
  for (var x = 0; x < 20; x = x + 1) print tree.eval(Scope("x", Number(x), nil)).value;
}
)";

// Lox interns its strings. The strings that `path` builds are new, so they miss the intern table,
// while those that `suffixes` builds nearly always hit it.
constexpr const char* string_builder = R"(
class Match {
  init(text, tries) { this.text = text; this.tries = tries; }
}

fun suffixes(text, depth) {
  if (depth == 0) return Match(text, 1);
  var left = suffixes(text + "a", depth - 1);
  var right = suffixes(text + "b", depth - 1);
  return Match(right.text, left.tries + right.tries);
}

fun path(prefix, depth) {
  if (depth == 0) return prefix + suffixes("/", 5).text;
  path(prefix + "l", depth - 1);
  return path(prefix + "r", depth - 1);
}

for (var round = 0; round < 26; round = round + 1) print path(chr(97 + round) + ": ", 9);
)";

// The interpreter makes its own heap. The checksum covers what the program prints.
void run_lox(Trial& trial, const char* source) {
  std::istringstream input;
  std::ostringstream output;
  std::ostringstream errors;
  if (lox::run(source, {input, output, errors}, trial.config()) != 0) {
    throw std::runtime_error(errors.str());
  }
  Checksum checksum;
  std::uint64_t position = 0;
  for (const char byte : output.view()) {
    checksum.add(position++ << 8U | static_cast<unsigned char>(byte));
  }
  trial.finish(checksum);
}

void interp(Trial& trial) { run_lox(trial, evaluator); }
void iso_miss(Trial& trial) { run_lox(trial, string_builder); }

}  // namespace

std::vector<Row> lox_rows() {
  return {
      {"interp", "promotion", interp, minor_ran, "Lox: a tree-walking evaluator"},
      {"iso_miss", "promotion", iso_miss, minor_ran, "Lox: recursive calls that build strings"},
  };
}

}  // namespace midden::bench
