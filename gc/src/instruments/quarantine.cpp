#include "instruments/quarantine.h"

#include <algorithm>
#include <atomic>

namespace midden::inline MIDDEN_FLAVOUR::internal {
namespace {

// Blocks are held only while the heap uses less than 1/roomy_fraction of its capacity, because
// holding back holes makes the heap grow.
constexpr std::size_t roomy_fraction = 4;

// The ring has extra room, because an entry for a held block may protect no range at all.
constexpr std::size_t max_entries = 2 * Quarantine::max_ranges;

std::atomic<std::size_t> ranges_in_process = 0;

}  // namespace

Quarantine::Quarantine(const Instruments& instruments, Spaces& spaces, SharedProbes& probes)
    : kept_cycles_(instruments.quarantine_cycles),
      max_sealed_pages_(instruments.quarantine_bytes / spaces.table.page_bytes()),
      spaces_(spaces),
      probes_(probes),
      released_(spaces.geometry().reserved_bytes / spaces.table.page_bytes()),
      held_(spaces.table.coverage(), spaces.table.block_bytes()),
      entries_(std::min(max_entries, (kept_cycles_ + 1) * spaces.table.size())) {
  spaces_.pool.set_custodian(this);
}

// Lifts every protection, because memory that the hooks lent outlives the heap.
Quarantine::~Quarantine() {
  while (oldest_ != next_) release_oldest();
  spaces_.pool.set_custodian(nullptr);
}

void Quarantine::hold(BlockId id, std::uint64_t cycle) {
  HeldBlock& held = held_[index_of(id)];
  if (held.cycle == cycle) return;
  if (!may_hold()) return probes_.hit(Probe::quarantine_cut_short);
  make_room(spaces_.table.block_bytes() / platform::page_bytes() / 2, 0);
  probes_.hit(Probe::holes_held);
  spaces_.table[id].holes_held = true;
  ranges_in_process -= held.ranges;
  held = {cycle, protect_empty_pages(id)};
  ranges_in_process += held.ranges;
  admit({Stay::held, spaces_.pool.pages_of(spaces_.table.range_of(id)), cycle});
}

void Quarantine::end_cycle(std::uint64_t cycle) {
  while (oldest_ != next_ && cycle - entry(oldest_).cycle > kept_cycles_) {
    probes_.hit(Probe::quarantine_expired);
    release_oldest();
  }
  if (!may_hold()) {
    for (std::uint64_t serial = oldest_; serial != next_; ++serial) {
      if (entry(serial).stay == Stay::held && end_hold(block_of(entry(serial)))) {
        probes_.hit(Probe::quarantine_cut_short);
      }
    }
  }

  bool sealed_any = false;
  const std::size_t end = std::exchange(released_end_, 0);
  for (std::size_t begin = std::exchange(released_begin_, SIZE_MAX); begin < end;) {
    const std::size_t run_end = released_.find_clear(begin, end);
    released_.clear(begin, run_end);
    if (seal({begin, run_end}, cycle)) sealed_any = true;
    begin = released_.find_set(run_end, end);
  }
  if (sealed_any) probes_.hit(Probe::pages_retired);
}

std::optional<std::uint64_t> Quarantine::cycle_that_vacated(Address address) const {
  const std::lock_guard lock(mutex_);
  for (std::uint64_t serial = next_; serial-- != oldest_;) {
    const Range range = spaces_.pool.range_of(entry(serial).run);
    if (address - range.begin < range.bytes()) return entry(serial).cycle;
  }
  return std::nullopt;
}

void Quarantine::take(BlockId id, PageRun run) {
  if (!BlockTable::is_large(id)) end_hold(id);
  released_.set(run.begin, run.end);
  released_begin_ = std::min(released_begin_, run.begin);
  released_end_ = std::max(released_end_, run.end);
}

bool Quarantine::give_back_all() {
  if (sealed_pages_ == 0) return false;
  probes_.hit(Probe::quarantine_cut_short);
  while (sealed_pages_ != 0) release_oldest();
  return true;
}

bool Quarantine::may_hold() const {
  return spaces_.pool.used_bytes() * roomy_fraction < spaces_.pool.capacity_bytes();
}

// Returns the number of ranges protected.
std::size_t Quarantine::protect_empty_pages(BlockId id) {
  const std::size_t page_mask = platform::page_bytes() - 1;
  std::size_t ranges = 0;
  spaces_.marks.for_each_gap(spaces_.table.range_of(id), [&](Range hole) {
    const Range pages{(hole.begin + page_mask) & ~page_mask, hole.end & ~page_mask};
    if (pages.begin < pages.end && platform::deny_access(pages.begin, pages.bytes())) ++ranges;
  });
  return ranges;
}

bool Quarantine::seal(PageRun run, std::uint64_t cycle) {
  const Range range = spaces_.pool.range_of(run);
  if (run.size() <= max_sealed_pages_) {
    make_room(1, run.size());
    spaces_.pool.unback(run);
    if (platform::deny_access(range.begin, range.bytes())) {
      ++ranges_in_process;
      sealed_pages_ += run.size();
      admit({Stay::sealed, run, cycle});
      return true;
    }
    platform::allow_access(range.begin, range.bytes());
  }
  probes_.hit(Probe::quarantine_cut_short);
  spaces_.pool.make_free(run);
  return false;
}

void Quarantine::make_room(std::size_t ranges, std::size_t pages) {
  const auto is_short = [&] {
    return ranges_in_process + ranges > max_ranges || sealed_pages_ + pages > max_sealed_pages_ ||
           next_ - oldest_ == entries_.size();
  };
  while (oldest_ != next_ && is_short()) {
    probes_.hit(Probe::quarantine_cut_short);
    release_oldest();
  }
}

void Quarantine::admit(const Entry& entry) {
  const std::lock_guard lock(mutex_);
  entries_[next_++ % entries_.size()] = entry;
}

void Quarantine::release_oldest() {
  const std::lock_guard lock(mutex_);
  const Entry& oldest = entry(oldest_++);
  if (oldest.stay == Stay::held) {
    if (held_[index_of(block_of(oldest))].cycle == oldest.cycle) end_hold(block_of(oldest));
    return;
  }
  const Range range = spaces_.pool.range_of(oldest.run);
  platform::allow_access(range.begin, range.bytes());
  spaces_.pool.make_free(oldest.run);
  --ranges_in_process;
  sealed_pages_ -= oldest.run.size();
}

// Ends a block's hold, and returns whether it was held. The next major offers its holes.
bool Quarantine::end_hold(BlockId id) {
  if (held_[index_of(id)].cycle == 0) return false;
  ranges_in_process -= std::exchange(held_[index_of(id)], {}).ranges;
  spaces_.table[id].holes_held = false;
  const Range range = spaces_.table.range_of(id);
  platform::allow_access(range.begin, range.bytes());
  spaces_.poison_holes(id);
  return true;
}

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
