#include "platform/call_stack.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <fcntl.h>
#include <link.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <span>
#include <string_view>

namespace midden::inline MIDDEN_FLAVOUR::platform {
namespace {

using Path = std::array<char, PATH_MAX>;
using Instructions = std::span<const char* const>;

// Returns null for code that is in no module, such as JIT-compiled code.
const link_map* module_of(const char* instruction) {
  Dl_info info{};
  void* module = nullptr;
  const bool found = dladdr1(instruction, &info, &module, RTLD_DL_LINKMAP) != 0;
  return found ? static_cast<const link_map*>(module) : nullptr;
}

Path path_of(const link_map* module) {
  Path path{};
  if (module == nullptr) return path;
  const bool is_program = module->l_name[0] == '\0';
  if (!is_program || readlink("/proc/self/exe", path.data(), path.size() - 1) < 0) {
    std::string_view(module->l_name).copy(path.data(), path.size() - 1);
  }
  return path;
}

// Returns the addr2line to run. The compiler's own is preferred, because the binutils one misreads
// clang's file tables.
const char* addr2line() {
  if (const char* const chosen = secure_getenv("MIDDEN_ADDR2LINE")) return chosen;
#if defined(MIDDEN_TOOLCHAIN_ADDR2LINE)
  return MIDDEN_TOOLCHAIN_ADDR2LINE;
#else
  return "addr2line";
#endif
}

// Runs addr2line on offsets in one module. For each offset, addr2line prints a line that starts
// with "0x", and then a function line and a location line for each call inlined there.
class Lookup {
 public:
  Lookup(const Path& module, std::span<const std::uintptr_t> offsets) {
    constexpr std::size_t most_offsets = 64;
    std::array<std::array<char, 20>, most_offsets> numbers{};
    std::array<const char*, most_offsets + 4> arguments{addr2line(), "-aCfie", module.data()};
    for (std::size_t i = 0; i != std::min(offsets.size(), most_offsets); ++i) {
      std::snprintf(numbers[i].data(), numbers[i].size(), "%#zx", offsets[i]);
      arguments[3 + i] = numbers[i].data();
    }
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) return;
    child_ = _Fork();
    if (child_ == 0) {
      dup2(ends[1], STDOUT_FILENO);
      dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
      execvp(arguments[0], const_cast<char* const*>(arguments.data()));
      _exit(1);
    }
    close(ends[1]);
    answers_ = ends[0];
  }
  Lookup(const Lookup&) = delete;
  Lookup& operator=(const Lookup&) = delete;
  ~Lookup() {
    close(answers_);
    if (child_ > 0) waitpid(child_, nullptr, 0);
  }

  using Line = std::array<char, 512>;

  // Returns the next line, truncated if it is too long. Returns an empty line at the end of the
  // output.
  Line read_line() const {
    Line line{};
    std::size_t length = 0;
    for (char c = 0; TEMP_FAILURE_RETRY(read(answers_, &c, 1)) == 1 && c != '\n';) {
      if (length + 1 != line.size()) line[length++] = c;
    }
    return line;
  }

 private:
  pid_t child_ = -1;
  int answers_ = -1;
};

class FramePrinter {
 public:
  explicit FramePrinter(Frames frames) : skipping_(frames == Frames::from_embedder) {}

  void print_raw(const Path& module, std::uintptr_t offset) {
    if (!past_main_) std::fprintf(stderr, "    #%zu (%s+%#zx)\n", number_++, module.data(), offset);
  }

  // A frame is printed raw if addr2line cannot name it, or is not installed.
  void print_named(const Path& module, std::span<const std::uintptr_t> offsets) {
    const Lookup lookup(module, offsets);
    lookup.read_line();
    for (const std::uintptr_t offset : offsets) {
      bool named = false;
      for (Lookup::Line function = lookup.read_line(); function[0] != '\0' && function[0] != '0';
           function = lookup.read_line()) {
        const Lookup::Line location = lookup.read_line();
        if (function[0] == '?') continue;
        print_call(function.data(), location[0] == '?' ? module.data() : location.data());
        named = true;
      }
      if (!named) print_raw(module, offset);
    }
  }

  bool is_past_main() const { return past_main_; }

 private:
  void print_call(std::string_view function, std::string_view location) {
    const bool is_collectors = location.find("/gc/src/") != std::string_view::npos ||
                               location.find("/gc/c_api/") != std::string_view::npos ||
                               location.find("/include/midden/") != std::string_view::npos;
    skipping_ = skipping_ && is_collectors;
    if (skipping_ || past_main_) return;
    location = location.substr(0, location.find(" (discriminator"));
    std::fprintf(stderr, "    #%zu %.*s %.*s\n", number_++, static_cast<int>(function.size()),
                 function.data(), static_cast<int>(location.size()), location.data());
    past_main_ = function == "main";
  }

  bool skipping_;
  bool past_main_ = false;
  std::size_t number_ = 0;
};

// Returns an address inside the call instruction. The return address lies just past it, and may
// belong to the next source line.
const char* call_before(const void* return_address) {
  return static_cast<const char*>(return_address) - 1;
}

}  // namespace

CallStack CallStack::here() {
  std::array<void*, max_depth> returns{};
  CallStack stack;
  stack.depth_ = static_cast<std::size_t>(backtrace(returns.data(), returns.size()));
  std::ranges::transform(std::span(returns).first(stack.depth_), stack.instructions_.begin(),
                         call_before);
  return stack;
}

CallStack CallStack::interrupted(const void* trampoline) {
  CallStack stack = here();
  const std::span all = std::span(stack.instructions_).first(stack.depth_);
  const auto boundary = std::ranges::find(all, call_before(trampoline));
  if (boundary == all.end() || boundary + 1 == all.end()) return stack;
  stack.depth_ = static_cast<std::size_t>(all.end() - (boundary + 1));
  std::ranges::copy(boundary + 1, all.end(), all.begin());
  // The interrupted instruction's address is not a return address, so undo call_before().
  ++stack.instructions_[0];
  return stack;
}

CallStack CallStack::of_call(const void* return_address) {
  CallStack stack;
  stack.instructions_[stack.depth_++] = call_before(return_address);
  return stack;
}

void CallStack::print(Symbols symbols, Frames frames) const {
  FramePrinter printer(frames);
  for (Instructions rest(instructions_.data(), depth_); !rest.empty() && !printer.is_past_main();) {
    const link_map* const module = module_of(rest.front());
    std::array<std::uintptr_t, max_depth> storage{};
    std::size_t count = 0;
    for (; count != rest.size() && module_of(rest[count]) == module; ++count) {
      storage[count] =
          reinterpret_cast<std::uintptr_t>(rest[count]) - (module != nullptr ? module->l_addr : 0);
    }
    rest = rest.subspan(count);

    const Path path = path_of(module);
    const std::span offsets = std::span(storage).first(count);
    if (symbols == Symbols::looked_up) {
      printer.print_named(path, offsets);
    } else {
      for (const std::uintptr_t offset : offsets) printer.print_raw(path, offset);
    }
  }
}

}  // namespace midden::inline MIDDEN_FLAVOUR::platform
