// The model. Making an object costs time by its size, and after every cycle the shadow heap walks
// all that is live. So work is what is allocated, plus each cycle times what may be live by then.
//
// Amounts are doubles because their products overflow any integer, and need no precision.

#include "repro/scenario/cost.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "repro/scenario/loops.h"
#include "repro/scenario/soak_cost.h"

namespace midden::repro {
namespace {

using namespace std::chrono_literals;

constexpr Seconds step_time = 2us;
constexpr Seconds stall_time = 2ms;
constexpr Seconds thread_time = 300us;   // to end one and start the next
constexpr Seconds heap_time = 200us;     // to create and destroy one,
constexpr Seconds heap_mib_time = 40us;  // and for each MiB of its limit
constexpr Seconds cycle_time = 50us;
constexpr Seconds protection_time = 50us;  // more, for each cycle
constexpr Seconds birth_time = 1us;
constexpr Seconds visit_time = 300ns;
constexpr Seconds miss_time = 1500ns;  // more, for each object that the caches cannot hold
constexpr Seconds word_time = 30ns;
constexpr Seconds slot_write_time = 200ns;

constexpr double word_bytes = 8;
constexpr double bytes_per_mib = 1U << 20U;
constexpr double cached_objects = 16384;
constexpr double shadow_object_bytes = 768;  // with ASan's redzones and quarantine
// A foreign object costs as much as this many others, for its slots and its destructor.
constexpr double foreign_weight = 4;
constexpr double weak_object_bytes = 64;  // a weak reference or an ephemeron
constexpr double most_fixed_slots = 4;
// An allocation that finds no room collects and compacts before it fails.
constexpr double cycles_before_failure = 3;

// Some objects.
struct Mass {
  double objects = 0;
  double words = 0;       // that the shadow heap reads, on the heap or off it
  double heap_bytes = 0;  // that count towards the nursery's budget and the heap limit

  Mass operator+(Mass other) const {
    return {objects + other.objects, words + other.words, heap_bytes + other.heap_bytes};
  }
  Mass operator-(Mass other) const { return *this + other * -1; }
  Mass operator*(double factor) const {
    return {objects * factor, words * factor, heap_bytes * factor};
  }

  // As much of this as fits.
  Mass within(double bytes) const {
    return heap_bytes > bytes ? *this * (bytes / heap_bytes) : *this;
  }
};

struct Allocation {
  Mass kept{};
  Mass dropped{};

  Allocation operator*(double times) const { return {kept * times, dropped * times}; }
};

// What holds for a scenario from its first step to its last.
class Bounds {
 public:
  explicit Bounds(const Scenario& scenario) : heap_(scenario.heap) {
    for (const Steps& steps : scenario.threads) {
      for (const Step& step : steps) widen_for(step);
    }
  }

  double block_bytes() const { return static_cast<double>(heap_.block_bytes); }
  double limit_bytes() const { return static_cast<double>(heap_.heap_limit_bytes); }
  const HeapSettings& heap() const { return heap_; }
  double heaps() const { return heaps_; }
  double most_slots() const { return most_slots_; }

  double least_nursery_bytes() const {
    return std::min(limit_bytes() / 2, static_cast<double>(std::min(heap_.initial_nursery_bytes,
                                                                    heap_.min_nursery_bytes)));
  }
  double most_nursery_bytes() const {
    return std::min(limit_bytes(), static_cast<double>(std::max(heap_.initial_nursery_bytes,
                                                                heap_.max_nursery_bytes)));
  }

  Allocation allocation_of(const Step& step) const {
    const double count = step.count;
    switch (step.op) {
      case Op::alloc: return keep(object(step.shape, step.length));
      case Op::bush:
      case Op::list: return keep(object(step.shape, step.length) * count);
      case Op::tree: return keep(object(Shape::pair) * count);
      case Op::fill: return keep(object(step.shape, step.length) * std::min(count, most_slots_));
      case Op::chain:
        return keep(object(Shape::array, step.count) + (weak_object + object(Shape::pair)) * count);
      case Op::weak:
      case Op::ephemeron: return keep(weak_object);
      case Op::finalizer: return keep(object(Shape::wide));
      case Op::garbage: return {.dropped = object(step.shape, step.length) * count};
      case Op::fill_nursery: {
        const Mass filler = object(Shape::pair);
        return {.dropped = filler * (most_nursery_bytes() / filler.heap_bytes)};
      }
      default: return {};
    }
  }

 private:
  static constexpr Mass weak_object{1, weak_object_bytes / word_bytes, weak_object_bytes};

  void widen_for(const Step& step) {
    if (step.op == Op::attach) heaps_ = std::max(heaps_, step.count + 1.0);
    const double length = step.op == Op::chain ? step.count : step.length;
    most_slots_ = std::max(most_slots_, step.shape == Shape::table ? 2 * length + 1 : length);
  }

  Allocation keep(Mass mass) const { return {.kept = mass.within(limit_bytes())}; }

  Mass object(Shape shape, std::uint32_t length = 0) const {
    const std::uint64_t size = heap_bytes_of(shape, length);
    const auto bytes = static_cast<double>(size);
    const double off_heap_words = shape == Shape::foreign ? length : 0;
    const double blocks = size > heap_.large_object_bytes ? std::ceil(bytes / block_bytes())
                                                          : 1 / std::floor(block_bytes() / bytes);
    return {shape == Shape::foreign ? foreign_weight : 1, bytes / word_bytes + off_heap_words,
            blocks * block_bytes()};
  }

  HeapSettings heap_;
  double heaps_ = 1;
  double most_slots_ = most_fixed_slots;
};

Seconds time_of_heap(const Bounds& bounds) {
  return heap_time + heap_mib_time * (bounds.limit_bytes() / bytes_per_mib);
}

Allocation allocation_of(std::span<const Step> steps, const Bounds& bounds) {
  Allocation total;
  LoopNest loops;
  for (const Step& step : steps) {
    loops.pass(step);
    const Allocation allocation = bounds.allocation_of(step) * loops.times();
    total = {total.kept + allocation.kept, total.dropped + allocation.dropped};
  }
  return total;
}

// Adds up the time of one thread's steps, in order.
class ThreadWork {
 public:
  ThreadWork(const Bounds& bounds, Mass kept_by_others) : bounds_(bounds), kept_(kept_by_others) {}

  Seconds of(const Steps& steps) {
    Seconds work{};
    for (std::size_t index = 0; index != steps.size(); ++index) {
      if (steps[index].op == Op::repeat && loops_.depth() == 0) {
        const auto loop = std::span(steps).subspan(index, end_of_loop(steps, index) - index);
        kept_later_in_loop_ = allocation_of(loop, bounds_).kept;
      }
      work += of(steps[index]);
    }
    return work;
  }

  // The finalizers that have been added so far may run now.
  void run_finalizers() {
    late_work_ = std::max(late_work_, finalizer_cycles_ * time_of_cycle(kept_) - time_when_added_);
  }
  Seconds late_work() const { return late_work_; }

 private:
  Seconds of(const Step& step) {
    loops_.pass(step);
    const double times = loops_.times();
    const Allocation allocation = bounds_.allocation_of(step) * times;
    const Mass made = allocation.kept + allocation.dropped;
    const Mass midway = kept_ + allocation.kept * 0.5;
    kept_ = kept_ + allocation.kept;
    dropped_ = dropped_ + allocation.dropped;

    kept_later_in_loop_ = loops_.depth() != 0 ? kept_later_in_loop_ - allocation.kept : Mass{};
    if (step.op == Op::finalizer) add_finalizers(step, made, times);
    if (step.op == Op::finalize) run_finalizers();

    const double cycles_on_the_way =
        made.heap_bytes / bytes_between_cycles(midway) + cycles_of_zeal(step, made, times);
    const bool may_fail = made.objects > 0 && is_crowded(kept_);
    return step_time * times + birth_time * made.objects + word_time * made.words +
           cycles_on_the_way * time_of_cycle(midway) +
           ((may_fail ? cycles_before_failure : 0) * time_of_cycle(kept_) + time_of_action(step)) *
               times;
  }

  void add_finalizers(const Step& step, Mass made, double times) {
    using enum Action;
    const bool collects = step.action == minor || step.action == major || step.action == compact;
    const double cycles = (collects ? times : 0) + cycles_of_zeal(step, made, times);
    finalizer_cycles_ += cycles;
    time_when_added_ += cycles * time_of_cycle(kept_);
  }

  // From a loop's second round on, each of its steps meets what the later ones have kept.
  Mass with_later_rounds(Mass kept) const { return kept + kept_later_in_loop_; }

  bool is_crowded(Mass live) const {
    return with_later_rounds(live).heap_bytes > bounds_.limit_bytes() / 2;
  }

  // Near the limit, a single free block may be all the nursery that there is.
  double bytes_between_cycles(Mass live) const {
    return is_crowded(live) ? bounds_.block_bytes() : bounds_.least_nursery_bytes();
  }

  double cycles_of_zeal(const Step& step, Mass made, double times) const {
    using enum Op;
    const bool polls = step.op == poll || step.op == finalizer || step.op == charge ||
                       step.op == own || step.op == idle || step.op == enter_native ||
                       step.op == release || step.op == await;
    const double points = made.objects + (polls ? 2 * times : 0);
    return bounds_.heap().zeal != 0 ? points / static_cast<double>(bounds_.heap().zeal) : 0;
  }

  Seconds time_of_cycle(Mass kept) const {
    const Mass live = with_later_rounds(kept).within(bounds_.limit_bytes());
    const Seconds walk_time = visit_time * live.objects + word_time * live.words +
                              miss_time * std::max(0.0, live.objects - cached_objects);
    return cycle_time + (bounds_.heap().protect_fromspace != 0 ? protection_time : 0s) +
           walk_time * (bounds_.heap().verify != 0 ? 2 : 1);
  }

  // Apart from allocating.
  Seconds time_of_action(const Step& step) const {
    switch (step.op) {
      case Op::minor:
      case Op::major:
      case Op::compact:
      case Op::charge:
      case Op::own:
      case Op::idle:
      case Op::explain: return time_of_cycle(kept_);
      case Op::walk: return time_of_cycle(kept_ + dropped_.within(bounds_.most_nursery_bytes()));
      case Op::oversize: return cycles_before_failure * time_of_cycle(kept_);
      case Op::finalizer: return step.action == Action::nothing ? 0s : time_of_cycle(kept_);
      case Op::thin: return slot_write_time * bounds_.most_slots();
      case Op::copy: return slot_write_time * std::min<double>(step.count, bounds_.most_slots());
      case Op::stall: return stall_time;
      case Op::exit_thread:
      case Op::test_cancel: return thread_time;
      case Op::destroy_heap: return time_of_heap(bounds_) + time_of_cycle(kept_);
      default: return 0s;
    }
  }

  const Bounds& bounds_;
  LoopNest loops_;
  Mass kept_;
  Mass dropped_;
  Mass kept_later_in_loop_;
  double finalizer_cycles_ = 0;
  Seconds time_when_added_{};  // of those cycles, which their `finalizer` steps have paid
  Seconds late_work_{};
};

bool finalizes(const Steps& steps) {
  return std::ranges::count(steps, Op::finalize, &Step::op) != 0;
}

// Of the heap, and as much again with each object's own record for the shadow heap.
double memory_bytes_of(Mass mass) {
  return mass.heap_bytes + mass.words * word_bytes + mass.objects * shadow_object_bytes;
}

}  // namespace

Cost estimate_cost(const Scenario& scenario) {
  if (scenario.is_soak()) return estimate_soak_cost(scenario);
  const Bounds bounds(scenario);
  Allocation total;
  for (const Steps& steps : scenario.threads) {
    const Allocation own = allocation_of(steps, bounds);
    total = {total.kept + own.kept, total.dropped + own.dropped};
  }

  Seconds work = bounds.heaps() * time_of_heap(bounds);
  Seconds late_work{};
  const auto finalizing_threads = std::ranges::count_if(scenario.threads, finalizes);
  for (const Steps& steps : scenario.threads) {
    ThreadWork thread(bounds, total.kept - allocation_of(steps, bounds).kept);
    work += thread.of(steps);
    // Another thread may run this one's finalizers at any time.
    if (finalizing_threads > (finalizes(steps) ? 1 : 0)) thread.run_finalizers();
    late_work += thread.late_work();
  }

  const Mass resident = total.kept.within(bounds.heaps() * bounds.limit_bytes()) +
                        total.dropped.within(bounds.heaps() * bounds.most_nursery_bytes());
  constexpr double most_bytes = 0x1p62;
  return {work + late_work,
          static_cast<std::uint64_t>(std::min(memory_bytes_of(resident), most_bytes)), late_work};
}

}  // namespace midden::repro
