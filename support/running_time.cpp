#include "support/running_time.h"

#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>
#include <vector>

namespace midden::inline support {
namespace {

namespace fs = std::filesystem;
using std::chrono::nanoseconds;

constexpr std::chrono::milliseconds sample_period{40};

struct Activity {
  nanoseconds cpu_time{};
  bool is_asleep = true;  // no thread is runnable, stopped or waiting for a disk
};

// Reads the `stat` file of a process or a thread, as proc(5) describes it. A process that no longer
// exists counts as asleep.
Activity activity_in(const fs::path& folder) {
  std::string line;
  std::getline(std::ifstream(folder / "stat"), line, '\0');
  // skip the name, which may hold spaces
  std::istringstream fields(line.substr(line.rfind(')') + 1));
  char state = 'X';
  fields >> state;

  constexpr int first_time_field = 14;  // user and system time, then those of reaped children
  constexpr int last_time_field = 17;
  long long ticks = 0;
  std::string field;
  for (int number = 4; number <= last_time_field && fields >> field; ++number) {
    if (number >= first_time_field) ticks += std::stoll(field);
  }
  return {nanoseconds(std::chrono::seconds(1)) / sysconf(_SC_CLK_TCK) * ticks,
          state == 'S' || state == 'Z' || state == 'X'};
}

Activity activity_of_tree(pid_t root) {
  Activity sum;
  for (std::vector<pid_t> pending{root}; !pending.empty();) {
    const fs::path process = fs::path("/proc") / std::to_string(pending.back());
    pending.pop_back();
    sum.cpu_time += activity_in(process).cpu_time;
    std::error_code ended;
    for (fs::directory_iterator thread(process / "task", ended); thread != end(thread);
         thread.increment(ended)) {
      sum.is_asleep = sum.is_asleep && activity_in(*thread).is_asleep;
      std::ifstream children(thread->path() / "children");
      for (pid_t child = 0; children >> child;) pending.push_back(child);
    }
  }
  return sum;
}

}  // namespace

std::chrono::milliseconds RunningTime::read() {
  if (const nanoseconds passed = awake_.read() - sampled_at_; passed >= sample_period) {
    const Activity activity = activity_of_tree(process_);
    const nanoseconds used = activity.cpu_time - std::exchange(cpu_time_, activity.cpu_time);
    // Clamp the processor time, so that several busy threads make time pass no faster than one
    // does.
    total_ += activity.is_asleep ? passed : std::clamp(used, nanoseconds{}, passed);
    sampled_at_ += passed;
  }
  return std::chrono::floor<std::chrono::milliseconds>(total_);
}

}  // namespace midden::inline support
