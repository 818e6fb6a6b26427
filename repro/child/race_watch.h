// Notes each preemption, and the accesses that race across it: those of other fibers, while the
// preempted one waits, to the word that it touched last or to the one that it is about to touch.

#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "repro/child/call_site.h"
#include "repro/report/schedule_lines.h"
#include "repro/runner/run.h"

namespace midden::repro {

// "thread 0", "helper 1"
std::string fiber_name(std::uint32_t fiber);

class RaceWatch {
 public:
  using Sink = std::function<void(const TimelineNote&)>;

  explicit RaceWatch(Sink sink) : sink_(std::move(sink)) {}

  // `place` says where the fiber is in the scenario, for a preemption outside the collector.
  void on_switch(const Switch& change, std::string_view place);
  void on_access(std::uint32_t fiber, SharedAccess access);

 private:
  struct Moment {
    std::uint64_t time = 0;
    std::uint32_t fiber = 0;
    SharedAccess access{};
    CallSite site{};
  };

  // From a preemption until its fiber goes on.
  struct Window {
    Moment pending;
    Moment previous;  // the fiber's last access
    // The lines of the rivals' accesses that have been noted, by word and whether they changed it.
    std::map<std::pair<const void*, bool>, std::set<std::string>> noted{};
  };

  void note_if_racing(Window& window, const Moment& rival);
  void note(const Window& window, const Moment& moment, TimelineEvent event);

  Sink sink_;
  std::uint64_t clock_ = 0;
  std::map<std::uint32_t, Moment> last_accesses_;  // by fiber
  std::map<std::uint32_t, Window> windows_;        // likewise
};

}  // namespace midden::repro
