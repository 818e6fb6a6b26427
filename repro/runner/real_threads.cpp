#include <atomic>
#include <future>
#include <mutex>
#include <thread>
#include <vector>

#include "repro/runner/executor.h"

namespace midden::repro {
namespace {

thread_local std::uint32_t this_thread_index = 0;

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
  void sleep(std::chrono::nanoseconds duration) override { std::this_thread::sleep_for(duration); }
  void wait() override { yield(); }
  void wake_waiters() override {}

  // Fences order the processor, and TSan does not model them.
  void lock() override {
    while (locked_.exchange(true, std::memory_order_relaxed)) yield();
    std::atomic_thread_fence(std::memory_order_acquire);
  }
  void unlock() override {
    std::atomic_thread_fence(std::memory_order_release);
    locked_.store(false, std::memory_order_relaxed);
  }

 private:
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
  std::atomic<bool> locked_ = false;
  std::once_flag concluded_;
  std::promise<std::optional<Finding>> result_;
};

}  // namespace

std::unique_ptr<Executor> make_executor(const Scenario& scenario, RunListener& /*listener*/) {
  return std::make_unique<RealThreads>(scenario.threads.size());
}

}  // namespace midden::repro
