#include <algorithm>
#include <array>
#include <atomic>
#include <future>
#include <mutex>
#include <thread>
#include <vector>

#include "repro/runner/dawdle.h"
#include "repro/runner/executor.h"

namespace midden::repro {
namespace {

thread_local std::uint32_t this_thread_index = 0;

// Fences order the processor, and TSan does not model them.
class UnseenLock {
 public:
  void lock() {
    while (locked_.exchange(true, std::memory_order_relaxed)) std::this_thread::yield();
    std::atomic_thread_fence(std::memory_order_acquire);
  }
  void unlock() {
    std::atomic_thread_fence(std::memory_order_release);
    locked_.store(false, std::memory_order_relaxed);
  }

 private:
  std::atomic<bool> locked_ = false;
};

class RealThreads final : public Executor {
 public:
  explicit RealThreads(std::size_t count) : count_(count) {}

  std::optional<Finding> run(std::function<void(std::uint32_t)> body) override {
    body_ = std::move(body);
    std::vector<std::thread> threads;
    threads.reserve(count_);
    for (std::uint32_t index = 0; index != count_; ++index) {
      threads.emplace_back([this, index] { run_thread(index); });
    }
    std::optional<Finding> finding = count_ != 0 ? result_.get_future().get() : std::nullopt;
    for (std::thread& thread : threads) finding ? thread.detach() : thread.join();
    return finding;
  }

  [[noreturn]] void abandon(Finding finding) override {
    std::call_once(concluded_, [&] { result_.set_value(std::move(finding)); });
    while (true) std::this_thread::sleep_for(std::chrono::hours(1));
  }

  std::uint32_t current_thread() const override { return this_thread_index; }
  void begin_step(const Step& step) override {
    if (step.preemptions != 0) yield();
  }
  void yield() override { std::this_thread::yield(); }
  std::chrono::nanoseconds now() override {
    return std::chrono::steady_clock::now().time_since_epoch();
  }
  void sleep(std::chrono::nanoseconds duration) override { std::this_thread::sleep_for(duration); }
  void wait() override { yield(); }
  void wake_waiters() override {}

  void lock() override { lock_.lock(); }
  void unlock() override { lock_.unlock(); }

  void lock_slots(const void* object, const void* other) override {
    const auto [first, last] = stripes_of(object, other);
    slot_locks_.at(first).lock();
    if (last != first) slot_locks_.at(last).lock();
  }
  void unlock_slots(const void* object, const void* other) override {
    const auto [first, last] = stripes_of(object, other);
    slot_locks_.at(first).unlock();
    if (last != first) slot_locks_.at(last).unlock();
  }

  void add_counts_to(Exercise& exercise) const override { exercise.naps += naps_taken(); }

 private:
  static constexpr std::size_t stripes = 251;

  // In the order in which they are locked.
  static std::pair<std::size_t, std::size_t> stripes_of(const void* object, const void* other) {
    return std::minmax({reinterpret_cast<std::uintptr_t>(object) % stripes,
                        reinterpret_cast<std::uintptr_t>(other) % stripes});
  }

  void run_thread(std::uint32_t index) {
    this_thread_index = index;
    // Starting a thread takes longer than most scenarios do, so they would never overlap.
    started_.fetch_add(1, std::memory_order_relaxed);
    while (started_.load(std::memory_order_relaxed) != count_) yield();
    body_(index);
    if (finished_.fetch_add(1, std::memory_order_relaxed) + 1 == count_) {
      std::call_once(concluded_, [this] { result_.set_value(std::nullopt); });
    }
  }

  std::size_t count_;
  std::function<void(std::uint32_t)> body_;
  std::atomic<std::size_t> started_ = 0;
  std::atomic<std::size_t> finished_ = 0;
  UnseenLock lock_;
  std::array<UnseenLock, stripes> slot_locks_;
  std::once_flag concluded_;
  std::promise<std::optional<Finding>> result_;
};

}  // namespace

std::unique_ptr<Executor> make_executor(const Scenario& scenario, RunListener& /*listener*/) {
  dawdle_by(scenario.schedule);
  return std::make_unique<RealThreads>(scenario.threads.size());
}

}  // namespace midden::repro
