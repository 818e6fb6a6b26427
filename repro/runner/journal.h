// Carries events from a heap's threads to its shadow, with no synchronisation that TSan can see.
//
// Each thread appends to a page of its own, and numbers its entries from one relaxed counter. Only
// the leader of a pause reads the pages, so what orders those reads after the writes is the
// collector's rendezvous and nothing else: the runner adds no edge that could hide a race.

#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <vector>

#include "repro/oracle/events.h"

namespace midden::repro {

// A place in the order of events.
enum class Ticket : std::uint64_t {};

class Journal {
 public:
  explicit Journal(std::size_t threads) : pages_(threads) {}

  Ticket take_ticket() {
    return static_cast<Ticket>(next_ticket_.fetch_add(1, std::memory_order_relaxed));
  }

  // A thread records in the order of its tickets, and before its next safepoint.
  void record(Ticket ticket, StepIndex step, Event event) {
    pages_[step.thread].emplace_back(ticket, step, std::move(event));
  }

  // Requires a stopped world. Hands over all events, in order.
  void drain(const std::function<void(StepIndex, const Event&)>& apply);

 private:
  struct Entry {
    Entry(Ticket ticket, StepIndex step, Event&& event)
        : ticket(ticket), step(step), event(std::move(event)) {}

    Ticket ticket;
    StepIndex step;
    Event event;
  };

  std::atomic<std::uint64_t> next_ticket_ = 0;
  std::vector<std::vector<Entry>> pages_;
};

}  // namespace midden::repro
