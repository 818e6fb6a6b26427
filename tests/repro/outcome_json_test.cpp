#include "repro/report/outcome_json.h"

#include "tests/repro/support.h"

namespace midden::repro {
namespace {

TEST(OutcomeJson, KeepsEveryField) {
  Outcome sent{.finding = Finding{"lost-object",
                                  "lost-object minor",
                                  StepIndex{2, 7},
                                  "minor #3",
                                  {"a \"quoted\" line", "two\nlines"}},
               .unmet = {Probe::id_race},
               .exercise = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10},
               .probes = {},
               .digest = 0xfedc'ba98'7654'3211,
               .reads_digest = 5};
  sent.probes[Probe::major] = std::uint64_t{1} << 60U;

  const std::string text = print_outcome(sent);
  const Outcome got = parse_outcome(text).value_or(Outcome{});
  EXPECT_FALSE(says(text, "\n"));
  EXPECT_EQ(print_outcome(got), text);
  EXPECT_EQ(got.digest, sent.digest);
  EXPECT_EQ(got.probes, sent.probes);
  EXPECT_EQ(got.unmet, sent.unmet);
  EXPECT_EQ(got.exercise.scratch_requests, 10);
  EXPECT_EQ(got.finding.value_or(Finding{}).step, (StepIndex{2, 7}));
}

TEST(OutcomeJson, SurvivesEvidenceThatIsNotUtf8) {
  Outcome outcome;
  outcome.finding = Finding{"segv", "segv", {}, {}, {"\xff"}};
  EXPECT_TRUE(parse_outcome(print_outcome(outcome)));
}

TEST(OutcomeJson, RefusesWhatIsNoOutcome) {
  for (const char* text :
       {"", "[]", R"({"finding":{"cy)", R"({"digest":"z"})", R"({"unmet":[1]})"}) {
    EXPECT_FALSE(parse_outcome(text)) << text;
  }
}

}  // namespace
}  // namespace midden::repro
