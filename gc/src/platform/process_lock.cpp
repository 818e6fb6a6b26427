#include "platform/process_lock.h"

#include <mutex>

namespace midden::inline MIDDEN_FLAVOUR::platform {
namespace {

constinit std::mutex process_mutex;
constinit thread_local std::atomic<bool> waits_for_process_mutex = false;

}  // namespace

void ProcessLock::acquire() {
  if (process_mutex.try_lock()) return;
  waits_for_process_mutex.store(true, std::memory_order_release);
  process_mutex.lock();
  waits_for_process_mutex.store(false, std::memory_order_relaxed);
}

void ProcessLock::release() { process_mutex.unlock(); }

const std::atomic<bool>& ProcessLock::waiting_flag() { return waits_for_process_mutex; }

}  // namespace midden::inline MIDDEN_FLAVOUR::platform
