// Resolves names while a program is parsed.

#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "lox/syntax.h"

namespace lox {

class Scopes {
 public:
  explicit Scopes(Program& program) : program_(program) {}

  void begin_function(Function& function) { frames_.push_back({&function, {}, {}}); }
  void end_function() { frames_.pop_back(); }
  Function& function() const { return *frames_.back().function; }
  bool in_script() const { return frames_.size() == 1; }

  void begin_block();
  void end_block();
  bool is_global() const { return in_script() && frames_.back().block_starts.empty(); }

  // How many functions, and blocks in the last of them, are open.
  struct Depth {
    std::size_t functions;
    std::size_t blocks;
  };
  Depth depth() const { return {frames_.size(), frames_.back().block_starts.size()}; }
  void unwind_to(Depth depth);

  bool is_declared_in_this_block(std::string_view name) const;
  // In the next free slot, unless one is given.
  const Local& declare(std::string_view name, std::optional<std::size_t> slot = std::nullopt);
  // While its initializer is parsed, the latest local cannot be read.
  void set_initializing(bool initializing) {
    frames_.back().names.back().initializing = initializing;
  }
  bool is_initializing(std::string_view name) const;

  // Nothing for a global.
  std::optional<Variable> resolve(std::string_view name);

 private:
  struct Name {
    std::string_view text;
    Local* local;
    bool initializing = false;
  };
  struct Frame {
    const Name* find(std::string_view text) const;

    Function* function;
    std::vector<Name> names;
    std::vector<std::size_t> block_starts;  // in `names`
  };

  Program& program_;
  std::vector<Frame> frames_;
};

}  // namespace lox
