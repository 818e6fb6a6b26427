#include "fuzz/campaign/console.h"

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <system_error>

#include "fuzz/report/text.h"

namespace midden::fuzz {
namespace {

volatile std::sig_atomic_t interrupt_requested = 0;

}  // namespace

void catch_signals() {
  struct sigaction action{};
  action.sa_handler = [](int /*signal*/) { interrupt_requested = 1; };
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  for (const int signal : {SIGINT, SIGTERM}) ::sigaction(signal, &action, nullptr);
  // With SIGXFSZ ignored, a write past the limit on file size fails as it would on a full disk.
  for (const int signal : {SIGHUP, SIGPIPE, SIGXFSZ}) std::signal(signal, SIG_IGN);
}

bool is_interrupt_requested() { return interrupt_requested != 0; }

void say(std::string_view line) { std::fputs((std::string(line) + '\n').c_str(), stderr); }

void warn(const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings) say("warning: " + printable(warning));
}

void print_result(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0)
    return;
  const bool has_no_reader = errno == EIO || errno == EPIPE;
  if (!has_no_reader)
    throw std::system_error(errno, std::generic_category(), "cannot write to stdout");
  std::clearerr(stdout);
}

}  // namespace midden::fuzz
