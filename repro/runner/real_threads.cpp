#include <pthread.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <future>
#include <mutex>
#include <thread>
#include <vector>

#include "repro/runner/cancellation_hold.h"
#include "repro/runner/delay_injection.h"
#include "repro/runner/executor.h"
#include "repro/runner/forked_child.h"
#include "repro/scenario/limits.h"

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
  explicit RealThreads(const Scenario& scenario)
      : count_(scenario.threads.size()),
        threads_may_end_(scenario.has(Op::exit_thread) || scenario.has(Op::cancel_thread)) {}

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
    const CancellationHold hold;
    if (ForkedChild::is_this_process()) ForkedChild::conclude({.finding = finding});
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
  void sleep(std::chrono::nanoseconds duration) override {
    const CancellationHold hold;
    std::this_thread::sleep_for(duration);
  }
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

  bool has_real_threads() const override { return true; }
  bool fork(const std::function<Outcome()>& child) override {
    const std::chrono::nanoseconds waited(waited_for_children_ns_.load(std::memory_order_relaxed));
    if (waited >= max_wait_for_children) return false;
    if (children_.fetch_add(1, std::memory_order_relaxed) >= max_children) return false;
    threads_.at(this_thread_index).child = std::make_unique<ForkedChild>([&] {
      // Their holders are gone.
      lock_.unlock();
      for (UnseenLock& lock : slot_locks_) lock.unlock();
      return child();
    });
    return true;
  }
  Outcome await_child() override {
    const CancellationHold hold;
    const std::chrono::nanoseconds start = now();
    Outcome outcome = std::exchange(threads_.at(this_thread_index).child, nullptr)->await();
    waited_for_children_ns_.fetch_add((now() - start).count(), std::memory_order_relaxed);
    return outcome;
  }
  bool child_may_start_threads() const override { return !__has_feature(thread_sanitizer); }

  bool replace_thread() override { return threads_.at(this_thread_index).is_replaced = true; }
  void cancel(std::uint32_t thread) override {
    const pthread_t id = threads_.at(thread).id.load(std::memory_order_relaxed);
    if (id != pthread_t{}) pthread_cancel(id);
  }

 private:
  static constexpr std::size_t stripes = 251;

  // One of the scenario's threads, which a series of real ones may play.
  struct Thread {
    std::atomic<pthread_t> id{};  // while it may be cancelled; changes under the lock
    bool is_replaced = false;
    std::unique_ptr<ForkedChild> child;
  };

  // Lets the calling thread be cancelled while this lives.
  class Cancellable {
   public:
    explicit Cancellable(RealThreads& owner) : owner_(owner) { publish(pthread_self()); }
    Cancellable(const Cancellable&) = delete;
    Cancellable& operator=(const Cancellable&) = delete;
    ~Cancellable() { publish({}); }

   private:
    void publish(pthread_t id) {
      const std::lock_guard lock(owner_);
      owner_.threads_[this_thread_index].id.store(id, std::memory_order_relaxed);
    }

    RealThreads& owner_;
  };

  // In the order in which they are locked.
  static std::pair<std::size_t, std::size_t> stripes_of(const void* object, const void* other) {
    return std::minmax({reinterpret_cast<std::uintptr_t>(object) % stripes,
                        reinterpret_cast<std::uintptr_t>(other) % stripes});
  }

  void await_common_start() {
    // Starting a thread takes longer than most scenarios do, so they would never overlap.
    started_.fetch_add(1, std::memory_order_relaxed);
    while (started_.load(std::memory_order_relaxed) != count_) yield();
  }

  // A thread that is cancelled where it should not be is replaced too, so that `body` can tell.
  void run_series_of_threads(std::uint32_t index) {
    bool is_done = false;
    for (bool is_first = true; !is_done; is_first = false) {
      std::thread([&] {
        this_thread_index = index;
        const Cancellable cancellable(*this);
        threads_.at(index).is_replaced = false;
        if (is_first) await_common_start();
        body_(index);
        is_done = !threads_.at(index).is_replaced;
      }).join();
    }
  }

  void run_thread(std::uint32_t index) {
    if (threads_may_end_) {
      run_series_of_threads(index);
    } else {
      this_thread_index = index;
      await_common_start();
      body_(index);
    }
    if (finished_.fetch_add(1, std::memory_order_relaxed) + 1 == count_) {
      std::call_once(concluded_, [this] { result_.set_value(std::nullopt); });
    }
  }

  std::size_t count_;
  bool threads_may_end_;
  std::array<Thread, max_threads> threads_;
  std::atomic<std::uint32_t> children_ = 0;
  std::atomic<std::int64_t> waited_for_children_ns_ = 0;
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
  inject_delays_by(scenario.schedule);
  return std::make_unique<RealThreads>(scenario);
}

}  // namespace midden::repro
