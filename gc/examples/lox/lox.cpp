#include "lox/lox.h"

#include <optional>
#include <ostream>

#include "lox/interpreter.h"
#include "lox/parser.h"

namespace lox {
namespace {

// Removes any byte order mark and converts line endings to \n. A file then means the same however
// it was saved, even inside multi-line strings.
void normalise(std::string& source) {
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  if (source.starts_with(byte_order_mark)) source.erase(0, byte_order_mark.size());
  std::string clean;
  char previous = 0;
  for (const char c : source) {
    if (c != '\n' || previous != '\r') clean.push_back(c == '\r' ? '\n' : c);
    previous = c;
  }
  source = std::move(clean);
}

}  // namespace

int run(std::string source, Streams streams, midden::Config config) {
  normalise(source);
  Program program;
  const std::vector<std::string> errors = parse(source, program);
  for (const std::string& error : errors) streams.err << error << '\n';
  if (!errors.empty()) return compile_error_status;

  config.references = Value::encoding;
  std::optional<midden::Heap> heap;
  try {
    Mutator mutator(heap.emplace(config), "lox");
    Interpreter(mutator, program, streams).run();
    return 0;
  } catch (const Exit& exit) {
    return exit.status;
  } catch (const RuntimeError& error) {
    streams.err << error.what() << "\n[line " << error.line << "]\n";
  } catch (const std::bad_alloc&) {
    streams.err << (heap ? "Out of memory.\n"
                         : "Cannot reserve address space for the heap. Check `ulimit -v` and "
                           "`ulimit -d`.\n");
  }
  return runtime_error_status;
}

}  // namespace lox
