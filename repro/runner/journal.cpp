#include "repro/runner/journal.h"

#include <algorithm>
#include <array>
#include <span>

namespace midden::repro {

void Journal::drain(const std::function<void(StepIndex, const Event&)>& apply) {
  std::array<std::span<const Entry>, max_threads> unread;
  std::ranges::copy(pages_, unread.begin());
  while (true) {
    std::span<const Entry>* first = nullptr;
    for (std::span<const Entry>& page : std::span(unread).first(pages_.size())) {
      if (!page.empty() && (first == nullptr || page.front().ticket < first->front().ticket))
        first = &page;
    }
    if (first == nullptr) break;
    apply(first->front().step, first->front().event);
    *first = first->subspan(1);
  }
  for (std::vector<Entry>& page : pages_) page.clear();
}

}  // namespace midden::repro
