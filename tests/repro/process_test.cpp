#include "support/process.h"

#include <csignal>
#include <system_error>
#include <thread>

#include "tests/repro/support.h"

namespace midden::repro {
namespace {

using namespace std::chrono_literals;

Command shell(std::string script) {
  return {.program = "sh", .arguments = {"-c", std::move(script)}};
}

// Returns once the process is gone, or is a zombie that nobody has collected.
void await_end_of(const std::string& id) {
  const auto is_running = [&] {
    const std::string status = read_file("/proc/" + id + "/stat");
    return !status.empty() && !says(status, ") Z ");
  };
  for (int i = 0; i < 6000 && is_running(); ++i) std::this_thread::sleep_for(10ms);
  EXPECT_FALSE(is_running());
}

TEST(Process, CarriesInputOutputEnvironmentAndStatus) {
  Command command = shell(R"(cat; printf %s "$HOME" >&2; exit 7)");
  command.input = std::string(1U << 20U, 'x');  // more than a pipe holds
  command.environment = {"HOME=elsewhere"};
  const ProcessResult result = run_process(command, 1min);
  EXPECT_TRUE(result.output == command.input);
  EXPECT_EQ(result.errors, "elsewhere");
  EXPECT_EQ(result.status.code, 7);
  EXPECT_FALSE(result.timed_out);
}

TEST(Process, ReportsTheSignalThatEndedIt) {
  EXPECT_EQ(run_process(shell("kill -TERM $$"), 1min).status.signal, SIGTERM);
}

TEST(Process, ThrowsIfTheProgramIsMissing) {
  EXPECT_THROW(Process({.program = "/no/such/program"}), std::system_error);
}

TEST(Process, KeepsOnlyTheEndOfAFlood) {
  const ProcessResult result = run_process(shell("head -c 20000000 /dev/zero; printf end"), 1min);
  EXPECT_LE(result.output.size(), 2 * Process::kept_bytes);
  EXPECT_TRUE(result.output.ends_with("end"));
}

TEST(Process, GivesASinkAllOfAFlood) {
  constexpr std::size_t flood_bytes = 50 * Process::kept_bytes;
  std::size_t bytes = 0;
  run_process(shell("dd if=/dev/zero bs=1M count=" + std::to_string(flood_bytes >> 20U)), 1min,
              [&](std::string_view part) { bytes += part.size(); });
  EXPECT_EQ(bytes, flood_bytes);
}

TEST(Process, KillsAChildThatIgnoresTheTimeLimit) {
  bool ignores_it = false;
  const ProcessResult result = run_process(
      shell("trap '' ABRT; echo; exec sleep 600"), [&](auto /*time*/) { return ignores_it; },
      [&](std::string_view part) { ignores_it = ignores_it || !part.empty(); });
  EXPECT_TRUE(result.timed_out);
  EXPECT_EQ(result.status.signal, SIGKILL);
  EXPECT_FALSE(result.status.from_outside);
}

TEST(Process, LeavesNoGrandchild) {
  const ProcessResult result = run_process(shell("sleep 600 & printf $!"), 1min);
  EXPECT_TRUE(result.status.succeeded());
  await_end_of(result.output);
}

TEST(Process, DiesWithTheThreadThatStartedIt) {
  std::optional<Process> process;
  std::thread([&] { process.emplace(Command{.program = "sleep", .arguments = {"600"}}); }).join();
  EXPECT_EQ((process ? process->wait_for(1min) : std::nullopt).value_or(ExitStatus{}).signal,
            SIGKILL);
}

}  // namespace
}  // namespace midden::repro
