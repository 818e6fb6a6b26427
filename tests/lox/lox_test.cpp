#include "lox/lox.h"

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "midden/observer.h"

namespace lox {
namespace {

using midden::kib;

struct Result {
  int status;
  std::string out;
  std::string err;
};

// ASan takes a third of a second over the tables of a heap with the default limit.
Result run_lox(const std::string& source,
               const midden::Config& config = {.heap_limit_bytes = 256 * midden::mib},
               const std::string& input = "") {
  std::istringstream in(input);
  std::ostringstream out;
  std::ostringstream err;
  const int status = run(source, {in, out, err}, config);
  return {status, out.str(), err.str()};
}

struct MoveCounter : midden::Observer {
  void on_cycle(const midden::CycleStats& cycle) override {
    ++cycles;
    moved += cycle.objects_copied;
  }

  std::uint64_t cycles = 0;
  std::uint64_t moved = 0;
};

// Collects after every 4 KiB, so that ASan soon sees any pointer that a move left behind.
midden::Config cramped(midden::Observer* observer = nullptr) {
  return {.heap_limit_bytes = 1024 * kib,
          .block_bytes = 4 * kib,
          .large_object_bytes = 2 * kib,
          .initial_nursery_bytes = 4 * kib,
          .min_nursery_bytes = 4 * kib,
          .max_nursery_bytes = 4 * kib,
          .min_old_growth_bytes = 4 * kib,
          .sparse_block_percent = 100,
          .observer = observer,
          .promotion = midden::PromotionMode::copying};
}

// The rest of each line that has this marker.
std::string marked(const std::string& source, const std::string& marker) {
  std::istringstream lines(source);
  std::string found;
  for (std::string line; std::getline(lines, line);) {
    if (const std::size_t at = line.find(marker); at != std::string::npos)
      found += line.substr(at + marker.size()) + "\n";
  }
  return found;
}

void expect_as_marked(const std::string& source, const midden::Config& config) {
  const std::string input = marked(source, "// input: ");
  const std::string status = marked(source, "// status: ");
  const Result result = run_lox(source, config, input.substr(0, input.find('\n')));
  EXPECT_NE(result.out, "");
  EXPECT_EQ(result.out, marked(source, "// expect: "));
  EXPECT_EQ(result.err, marked(source, "// error: "));
  EXPECT_EQ(result.status, status.empty() ? 0 : std::stoi(status));
}

std::vector<std::filesystem::path> programs() {
  return {std::filesystem::directory_iterator(LOX_PROGRAMS_DIR), {}};
}

class LoxProgram : public ::testing::TestWithParam<std::filesystem::path> {
 protected:
  static std::string source() {
    return (std::ostringstream() << std::ifstream(GetParam()).rdbuf()).str();
  }
};

TEST_P(LoxProgram, DoesAsItsCommentsSay) { expect_as_marked(source(), {}); }

// Padding shifts where each block ends, so each allocation of a short program gets its turn.
TEST_P(LoxProgram, DoesTheSameWhereverCollectionsFall) {
  MoveCounter counter;
  for (std::size_t padding = 0; padding < 2 * kib && counter.cycles < 500; padding += 16) {
    expect_as_marked("\"" + std::string(2 * kib - 32, 'a') + "\"; \"" + std::string(padding, 'b') +
                         "\"; " + source(),
                     cramped(&counter));
  }
  EXPECT_GT(counter.moved, 0U);
}

INSTANTIATE_TEST_SUITE_P(Lox, LoxProgram, ::testing::ValuesIn(programs()), [](const auto& test) {
  std::string name = test.param.stem().string();
  std::erase(name, '-');
  return name;
});

struct Mistake {
  const char* source;
  const char* message;
};

TEST(Lox, CompileErrorsNameTheirPlaceAndRunNothing) {
  for (const auto [source, message] : std::initializer_list<Mistake>{
           {"print;", "Error at ';': Expect expression."},
           {"print 1", "Error at end: Expect ';' after value."},
           {"var nil;", "Error at 'nil': Expect variable name."},
           {"1; @", "Error: Unexpected character."},
           {"\"open", "Error: Unterminated string."},
           {"1.;", "Error at ';': Expect property name after '.'."},
           {"var a; (a) = 1;", "Error at '=': Invalid assignment target."},
           {"a + b = 1;", "Error at '=': Invalid assignment target."},
           {"class A { m() { this = 1; } }", "Error at '=': Invalid assignment target."},
           {"if (true) var a;", "Error at 'var': Expect expression."},
           {"{ var a = a; }", "Error at 'a': Can't read local variable in its own initializer."},
           {"fun f(a) { var a; }",
            "Error at 'a': Already a variable with this name in this scope."},
           {"return;", "Error at 'return': Can't return from top-level code."},
           {"class A { init() { return 1; } }",
            "Error at 'return': Can't return a value from an initializer."},
           {"fun f() { this; }", "Error at 'this': Can't use 'this' outside of a class."},
           {"super.m;", "Error at 'super': Can't use 'super' outside of a class."},
           {"class A { m() { super.m; } }",
            "Error at 'super': Can't use 'super' in a class with no superclass."},
           {"class A < A {}", "Error at 'A': A class can't inherit from itself."}}) {
    const Result result = run_lox(std::string("print 0;\n") + source);
    EXPECT_EQ(result.status, compile_error_status) << source;
    EXPECT_EQ(result.out, "");
    EXPECT_EQ(result.err, std::string("[line 2] ") + message + "\n");
  }
}

TEST(Lox, ParsingGoesOnAfterAnError) {
  EXPECT_EQ(run_lox("fun f(a b) {}\nreturn;").err,
            "[line 1] Error at 'b': Expect ')' after parameters.\n"
            "[line 2] Error at 'return': Can't return from top-level code.\n");
}

TEST(Lox, AnErrorClosesTheClassThatItIsIn) {
  EXPECT_EQ(run_lox("class A { 1;\nprint this;").err,
            "[line 1] Error at '1': Expect method name.\n"
            "[line 2] Error at 'this': Can't use 'this' outside of a class.\n");
}

TEST(Lox, RuntimeErrorsNameTheirLineAndKeepEarlierOutput) {
  for (const auto [source, message] : std::initializer_list<Mistake>{
           {"-nil;", "Operand must be a number."},
           {"1 < \"2\";", "Operands must be numbers."},
           {"1 + \"2\";", "Operands must be two numbers or two strings."},
           {"ghost;", "Undefined variable 'ghost'."},
           {"ghost = 1;", "Undefined variable 'ghost'."},
           {"\"f\"();", "Can only call functions and classes."},
           {"fun f(a) {} f();", "Expected 1 arguments but got 0."},
           {"class A {} A(1);", "Expected 0 arguments but got 1."},
           {"true.x;", "Only instances have properties."},
           {"class A {} A.x = 1;", "Only instances have fields."},
           {"class A {} A().x;", "Undefined property 'x'."},
           {"var B = 1; class A < B {}", "Superclass must be a class."},
           {"chr(256);", "Argument must be a whole number from 0 to 255."},
           {"fun f() { f(); } f();", "Stack overflow."}}) {
    const Result result = run_lox(std::string("print 0;\n") + source);
    EXPECT_EQ(result.status, runtime_error_status) << source;
    EXPECT_EQ(result.out, "0\n");
    EXPECT_EQ(result.err, std::string(message) + "\n[line 2]\n");
  }
}

TEST(Lox, LimitsAreErrorsAndNotCrashes) {
  EXPECT_EQ(run_lox(std::string(1'000'000, '(')).err, "[line 1] Error at '(': Too much nesting.\n");
  std::string call = "f(0";
  for (int i = 0; i != 255; ++i) call += ", 1";
  EXPECT_EQ(run_lox(call + ");").err,
            "[line 1] Error at '1': Can't have more than 255 arguments.\n");
  EXPECT_EQ(run_lox("var s = \"s\"; while (true) s = s + s;", cramped()).err, "Out of memory.\n");
}

// Kept strongly, these strings would need more than the heap's limit.
TEST(Lox, InterningKeepsNoStringAlive) {
  const Result result = run_lox(
      R"(var s = ""; for (var i = 0; i < 1900; i = i + 1) s = s + "s"; print 1;)", cramped());
  EXPECT_EQ(result.out + result.err, "1\n");
}

TEST(Lox, LineEndsAndAByteOrderMarkMakeNoDifference) {
  EXPECT_EQ(run_lox("// note\rprint 1;\r").out, "1\n");
  EXPECT_EQ(run_lox("\xef\xbb\xbf// note\r\n\r\nprint \"a\r\nb\";\r\n").out, "a\nb\n");
}

}  // namespace
}  // namespace lox
