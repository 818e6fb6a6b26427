// Resolves names while a program is parsed.

#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "lox/syntax.h"

namespace lox {

enum class ClassKind : std::uint8_t { none, base, derived };

class Scopes {
 public:
  explicit Scopes(Program& program) : program_(program) {}

  void begin_function(Function& function) { frames_.push_back({&function, {}, {}}); }
  void end_function() { frames_.pop_back(); }
  Function& function() const { return *frames_.back().function; }
  bool in_script() const { return frames_.size() == 1; }

  void begin_class(ClassKind kind) { classes_.push_back(kind); }
  void end_class() { classes_.pop_back(); }
  ClassKind class_kind() const { return classes_.empty() ? ClassKind::none : classes_.back(); }

  void begin_block();
  void end_block();
  bool is_global() const { return in_script() && frames_.back().block_starts.empty(); }

  // The numbers of open classes, open functions, and open blocks in the innermost function.
  struct Depth {
    std::size_t classes;
    std::size_t functions;
    std::size_t blocks;
  };
  Depth depth() const {
    return {classes_.size(), frames_.size(), frames_.back().block_starts.size()};
  }
  void unwind_to(Depth depth);

  bool is_declared_in_this_block(std::string_view name) const;
  // Declares a local in `slot`, or by default in the next free slot.
  const Local& declare(std::string_view name, std::optional<std::size_t> slot = std::nullopt);
  // While its initializer is parsed, the latest local cannot be read.
  void begin_initializer() { frames_.back().names.back().initializing = true; }
  void end_initializer() { frames_.back().names.back().initializing = false; }
  bool is_initializing(std::string_view name) const;

  // A name that no scope declares is a global.
  Variable resolve(std::string_view name);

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
    std::vector<std::size_t> block_starts;  // the index in `names` at which each open block starts
  };

  Program& program_;
  std::vector<ClassKind> classes_;
  std::vector<Frame> frames_;
};

}  // namespace lox
