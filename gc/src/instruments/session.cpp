// The instruments' process-wide duties: the start-up message, the handling of fatal signals, and
// the verdict at exit.

#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <mutex>
#include <stdexcept>

#include "instruments/environment.h"
#include "instruments/install.h"
#include "instruments/verdict.h"
#include "midden/internal/cancellation.h"
#include "mutator/heap_state.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {
namespace {

constexpr int bad_input_status = 2;
constexpr int vacuous_status = 3;

std::atomic<bool> any_heap_was_wanted = false;

// Enrols one instrumented heap in those duties, for the lifetime of the heap.
struct Session final : Listener, Link<> {
  Session(const HeapState& heap, const ZealProgress* its_zeal, const Protection* its_protection);
  ~Session() override;

  // The verdict needs this count to report whether the run exercised the write barrier.
  void amend(CycleRequest& request) override { request.counts_remembered = true; }

  const Instruments& instruments;
  const SharedProbes& probes;
  const ZealProgress* const zeal;
  const Protection* const protection;
  const std::string variables = as_variables(instruments);  // these reproduce the run
};

// The sessions of all instrumented heaps. This object is never destroyed, because a static heap
// might otherwise outlive it.
class Sessions {
 public:
  static Sessions& of_process() {
    static auto& sessions = *new Sessions;
    return sessions;
  }

  void reset_lock() { std::construct_at(&mutex_); }

  void add(Session& session) {
    const Instruments& instruments = session.instruments;
    const std::lock_guard lock(mutex_);
    if (!instruments.supervised) announce(session);
    if (!instruments.supervised || instruments.protect_fromspace) watch_signals();
    live_.push_back(session);
  }

  void remove(Session& session) {
    const std::lock_guard lock(mutex_);
    add_probes_of(session, evidence_);
    session.unlink();
  }

  // Returns nullopt if this process should give no verdict. A forked child leaves the verdict to
  // its parent, unless the child creates a heap itself.
  std::optional<Evidence> evidence() {
    const std::lock_guard lock(mutex_);
    if (judged_process_ != getpid()) return std::nullopt;
    Evidence evidence = evidence_;
    for (const Session& session : live_) add_probes_of(session, evidence);
    return evidence;
  }

 private:
  static void add_probes_of(const Session& session, Evidence& evidence) {
    if (!session.instruments.supervised) evidence.probes += session.probes.read();
  }

  void announce(const Session& session) {
    const Instruments& instruments = session.instruments;
    judged_process_ = getpid();
    evidence_.had_heap = true;
    if (instruments.has_zeal()) evidence_.had_zeal = true;
    require(evidence_, instruments.require);
    if (session.variables.empty() || session.variables == announced_) return;
    announced_ = session.variables;
    std::fprintf(stderr, "midden: running with %s\n", announced_.c_str());
  }

  void watch_signals() {
    if (std::exchange(watching_signals_, true)) return;
    platform::watch_fatal_signals(
        {.explain = [](const platform::Fault& fault) { return of_process().explain(fault); },
         .before_death = [](int signal) { of_process().say_how_to_repeat(signal); }});
  }

  bool explain(const platform::Fault& fault) {
    const platform::NoCancellationScope no_cancellation;
    const std::lock_guard lock(mutex_);
    // NOLINTNEXTLINE(readability-use-anyofallof): a List is no standard range.
    for (const Session& session : live_) {
      if (session.protection != nullptr && session.protection->explain(fault)) return true;
    }
    return false;
  }

  void say_how_to_repeat(int signal) {
    const platform::NoCancellationScope no_cancellation;
    const std::lock_guard lock(mutex_);
    if (announced_.empty()) return;
    std::uint64_t point = 0;
    for (const Session& session : live_) {
      if (session.zeal != nullptr)
        point = std::max(point, session.zeal->load(std::memory_order_relaxed));
    }
    std::fprintf(stderr, "midden: signal %d", signal);
    if (point != 0) std::fprintf(stderr, ", after zeal point %" PRIu64, point);
    std::fprintf(stderr, ", with %s\n", announced_.c_str());
    // If the program buffers stderr, the report is still in the buffer.
    std::fflush(stderr);
  }

  // The lock is recursive because the thread that holds it may be the one that takes a signal.
  std::recursive_mutex mutex_;
  List<Session> live_;
  Evidence evidence_;  // includes the probes of heaps that have been destroyed
  std::string announced_;
  pid_t judged_process_ = 0;
  bool watching_signals_ = false;
};

Session::Session(const HeapState& heap, const ZealProgress* its_zeal,
                 const Protection* its_protection)
    : instruments(heap.config.instruments),
      probes(heap.probes),
      zeal(its_zeal),
      protection(its_protection) {
  const platform::ProcessLock lock;
  Sessions::of_process().add(*this);
}

Session::~Session() {
  const platform::ProcessLock lock;
  Sessions::of_process().remove(*this);
}

// Resets the lock in the child of a fork, because a missing thread may have held it to report a
// signal. The constructor priority makes this handler run before any of the embedder's.
[[gnu::constructor(102)]] void reset_lock_in_children() {
  pthread_atfork(nullptr, nullptr, [] {
    if (any_heap_was_wanted.load(std::memory_order_relaxed)) Sessions::of_process().reset_lock();
  });
}

// Flushes the streams as exit() does, and exits. fflush(nullptr) would block while another thread
// reads stdin.
[[noreturn]] void change_exit_status(int status) {
  fcloseall();
  std::_Exit(status);
}

// If instruments are on but the program never created a heap, it must still get a verdict.
// Otherwise it would seem to pass a test of its rooting.
std::optional<Evidence> evidence_without_heap() try {
  const Settings settings({});
  const Instruments& instruments = settings.config().instruments;
  if (!instruments.any()) return std::nullopt;
  Evidence evidence;
  require(evidence, instruments.require);
  return evidence;
} catch (const std::invalid_argument& error) {
  std::fprintf(stderr, "midden: %s\n", error.what());
  change_exit_status(bad_input_status);
}

// Runs after the program's own exit handlers and static destructors, so exiting here skips none of
// them.
[[gnu::destructor]] void give_verdict() {
  const platform::NoCancellationScope no_cancellation;
  const std::optional<Evidence> evidence = any_heap_was_wanted.load(std::memory_order_relaxed)
                                               ? Sessions::of_process().evidence()
                                               : evidence_without_heap();
  if (!evidence) return;
  const Verdict verdict = judge(*evidence);
  std::fflush(stdout);
  std::fputs(verdict.summary.c_str(), stderr);
  if (!verdict.requirements_met) change_exit_status(vacuous_status);
}

}  // namespace

void note_heap_wanted() { any_heap_was_wanted.store(true, std::memory_order_relaxed); }

void add_session(HeapState& heap, const ZealProgress* zeal, const Protection* protection) {
  heap.listeners.add<Session>(heap, zeal, protection);
}

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
