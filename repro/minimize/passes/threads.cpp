// Passes that take threads away.

#include <algorithm>

#include "repro/minimize/passes/passes.h"
#include "repro/scenario/preemptions.h"

namespace midden::repro::passes {
namespace {

bool may_give_way(const Step& step) {
  return !preemptions_of(step).empty() || has_trait(step.op, trait::yields);
}

// Where another thread's steps may have run among these: at either end, or where these gave way.
std::vector<std::size_t> openings_in(const Steps& steps) {
  std::vector<std::size_t> openings{0, steps.size()};
  for (std::size_t i = 0; i < steps.size(); ++i) {
    if (may_give_way(steps[i])) openings.push_back(i);
  }
  return openings;
}

bool merge_into(Search& search, std::size_t host, std::size_t guest) {
  return std::ranges::any_of(openings_in(search.steps_of(host)), [&](std::size_t opening) {
    return search.attempt_edit([&](Scenario& scenario) {
      Steps& steps = scenario.threads[host];
      const Steps& more = scenario.threads[guest];
      steps.insert(iterator_at(steps, opening), more.begin(), more.end());
      scenario.threads.erase(iterator_at(scenario.threads, guest));
    });
  });
}

}  // namespace

void delete_threads(Search& search) {
  for (std::size_t thread = search.best().threads.size();
       thread-- > 0 && search.best().threads.size() > 1;) {
    search.attempt_edit(
        [&](Scenario& scenario) { scenario.threads.erase(iterator_at(scenario.threads, thread)); });
  }
}

void merge_threads(Search& search) {
  for (std::size_t guest = search.best().threads.size(); guest-- > 0;) {
    for (std::size_t host = 0; host < search.best().threads.size(); ++host) {
      if (host != guest && merge_into(search, host, guest)) break;
    }
  }
}

}  // namespace midden::repro::passes
