// The journal carries events from a heap's threads to its shadow heap.
//
// Each thread appends to a log of its own, and numbers its entries from one relaxed counter. Only
// the leader of a pause reads the logs. So the collector's own safepoint protocol is all that
// orders those reads after the writes, and the journal adds no synchronisation that could hide a
// race.

#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <span>
#include <vector>

#include "repro/oracle/events.h"

namespace midden::repro {

// An event's position in the order of all of a heap's events.
enum class Ticket : std::uint64_t {};

class Journal {
 public:
  explicit Journal(std::size_t threads) : logs_(threads) {}

  Ticket take_ticket() { return Ticket{next_ticket_.fetch_add(1, std::memory_order_relaxed)}; }

  // A thread must record its events in the order of their tickets, and before its next safepoint.
  void record(Ticket ticket, StepIndex step, Event event) {
    logs_[step.thread].push_back({ticket, step, std::move(event)});
  }

  // Passes every event to `apply` in ticket order, and empties the logs. Requires a stopped world.
  void drain(std::invocable<StepIndex, const Event&> auto apply) {
    std::array<std::span<const Entry>, max_threads> unread;
    std::ranges::copy(logs_, unread.begin());
    const auto first_ticket = [](std::span<const Entry> log) {
      return log.empty() ? Ticket{UINT64_MAX} : log.front().ticket;
    };
    while (true) {
      auto& first =
          *std::ranges::min_element(std::span(unread).first(logs_.size()), {}, first_ticket);
      if (first.empty()) break;
      apply(first.front().step, first.front().event);
      first = first.subspan(1);
    }
    for (std::vector<Entry>& log : logs_) log.clear();
  }

 private:
  struct Entry {
    Ticket ticket;
    StepIndex step;
    Event event;
  };

  std::atomic<std::uint64_t> next_ticket_ = 0;
  std::vector<std::vector<Entry>> logs_;
};

}  // namespace midden::repro
