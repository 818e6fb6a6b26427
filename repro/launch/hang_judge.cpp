#include "repro/launch/hang_judge.h"

#include <algorithm>
#include <variant>

#include "repro/scenario/cost.h"
#include "repro/scenario/text.h"

namespace midden::repro {
namespace {

using std::chrono::milliseconds;

// No machine is this much slower than the estimate's nominal one.
constexpr int worst_slowdown = 30;

milliseconds slowest_run_of(std::string_view text) {
  const ParseResult result = parse_scenario(text);
  const auto* const parsed = std::get_if<ParsedScenario>(&result);
  if (parsed == nullptr) return {};
  return std::chrono::ceil<milliseconds>(worst_slowdown * estimate_cost(parsed->scenario).work);
}

}  // namespace

bool HangJudge::has_hung(milliseconds now) {
  now_ = now;
  if (now - progressed_at_ >= time_limit_) return true;
  if (now - started_at_ < time_limit_) return false;
  if (!limit_on_whole_run_) limit_on_whole_run_ = std::max(time_limit_, slowest_run_of(scenario_));
  if (now - started_at_ < *limit_on_whole_run_) return false;
  limit_passed_ = *limit_on_whole_run_;
  return true;
}

}  // namespace midden::repro
