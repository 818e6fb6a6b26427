// docs/scenarios.md is the format's reference, so it must keep up with the tables.

#include <fmt/core.h>

#include "repro/scenario/operands.h"
#include "repro/scenario/scenario_file.h"
#include "repro/scenario/settings.h"
#include "tests/repro/support.h"

namespace midden::repro {
namespace {

std::string reference() { return read_file(MIDDEN_DOCS_DIR "/scenarios.md"); }

testing::AssertionResult is_listed(const std::string& text) {
  return testing::AssertionResult(static_cast<bool>(says(reference(), text)))
         << "docs/scenarios.md lacks " << text;
}

TEST(ScenarioDocs, ListEveryStepWithItsOperands) {
  for (const OpInfo& info : op_table) {
    EXPECT_TRUE(is_listed(fmt::format("| `{}` |", print_usage(info))));
  }
}

TEST(ScenarioDocs, ListEverySettingWithItsDefault) {
  for (const Setting& setting : setting_table()) {
    EXPECT_TRUE(is_listed(fmt::format("| `{}` |", print_setting(setting, setting.get({})))));
    for (const auto choice : setting.choices) EXPECT_TRUE(is_listed(fmt::format("`{}`", choice)));
  }
}

TEST(ScenarioDocs, ListEveryShapeRootActionAndOrder) {
  for (const auto name : shape_names) EXPECT_TRUE(is_listed(fmt::format("| `{}", name)));
  for (const auto name : root_kind_names) EXPECT_TRUE(is_listed(fmt::format("| `{}0`", name)));
  for (const Field field : {Field::action, Field::order}) {
    for (const auto name : choices_of(field)) EXPECT_TRUE(is_listed(fmt::format("`{}`", name)));
  }
}

using ScenarioDocExamples = ToolTest;

TEST_F(ScenarioDocExamples, Pass) {
  const std::string text = reference();
  const std::string opening = "```scn\n";
  std::size_t examples = 0;
  for (std::size_t at = text.find(opening); at != std::string::npos; at = text.find(opening, at)) {
    at += opening.size();
    write_file("example.scn", text.substr(at, text.find("```", at) - at));
    const ToolResult result = repro({"replay", "example.scn"});
    EXPECT_EQ(result.status, 0) << result.out << result.err;
    ++examples;
  }
  EXPECT_GT(examples, 0);
}

}  // namespace
}  // namespace midden::repro
