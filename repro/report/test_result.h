#pragma once

#include "repro/scenario/outcome.h"
#include "support/junit.h"

namespace midden::repro {

// A verdict, for --junit.
constexpr support::TestResult test_result_of(Verdict verdict) {
  switch (verdict) {
    case Verdict::pass: return support::TestResult::pass;
    case Verdict::fail: return support::TestResult::fail;
    case Verdict::vacuous: break;
  }
  return support::TestResult::vacuous;
}

}  // namespace midden::repro
