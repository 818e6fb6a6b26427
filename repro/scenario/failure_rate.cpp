#include "repro/scenario/failure_rate.h"

#include <algorithm>
#include <cmath>

#include "repro/scenario/limits.h"
#include "repro/scenario/reschedule.h"

namespace midden::repro {
namespace {

constexpr double margin_for_edits = 2;
// The most schedules to ask for, as a multiple of those that measured the rate. After a single
// failure, this many give least_confidence.
constexpr double max_effort = 20;

// Returns the share of a search's schedules that are of the same kind as the measured ones.
double measured_share(const FailureRate& rate) {
  return rate.needs_shifted ? 1 : 1 - 1.0 / shifted_schedule_period;
}

}  // namespace

// If the bug were still there, each failure would be equally likely to fall in any run, measured or
// clean. This is one minus the chance that all of them fell among the measured runs.
double FailureRate::confidence_after(std::uint64_t clean_schedules) const {
  if (failures == 0) return 0;
  const auto measured = static_cast<double>(schedules);
  const double clean = static_cast<double>(clean_schedules) * measured_share(*this);
  return 1 - std::pow(measured / (measured + clean), static_cast<double>(failures));
}

std::uint64_t FailureRate::schedules_needed() const {
  const double effort = std::pow(1 - wanted_confidence, -1 / static_cast<double>(failures)) - 1;
  const double needed = std::min(effort * margin_for_edits, max_effort) *
                        static_cast<double>(schedules) / measured_share(*this);
  return static_cast<std::uint64_t>(std::min(std::ceil(needed), double{max_schedules}));
}

std::uint64_t rarest_ruled_out(std::uint64_t clean_schedules) {
  const double rate =
      -std::expm1(std::log(1 - wanted_confidence) / static_cast<double>(clean_schedules));
  return static_cast<std::uint64_t>(1 / rate);
}

}  // namespace midden::repro
