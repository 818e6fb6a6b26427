#include "lox/scopes.h"

#include <algorithm>

namespace lox {
namespace {

// Makes `function` capture a variable of the enclosing function, and returns the Variable by which
// `function` refers to it.
Variable capture(Function& function, const Variable& outer) {
  std::vector<Variable>& captures = function.captures;
  const auto index =
      static_cast<std::size_t>(std::ranges::find(captures, outer) - captures.begin());
  if (index == captures.size()) captures.push_back(outer);
  return {.place = Variable::Place::capture, .index = index};
}

}  // namespace

const Scopes::Name* Scopes::Frame::find(std::string_view text) const {
  const auto found = std::ranges::find(names.rbegin(), names.rend(), text, &Name::text);
  return found != names.rend() ? &*found : nullptr;
}

void Scopes::begin_block() { frames_.back().block_starts.push_back(frames_.back().names.size()); }

void Scopes::end_block() {
  Frame& frame = frames_.back();
  frame.names.resize(frame.block_starts.back());
  frame.block_starts.pop_back();
}

void Scopes::unwind_to(Depth depth) {
  classes_.resize(depth.classes);
  frames_.resize(depth.functions);
  while (frames_.back().block_starts.size() != depth.blocks) end_block();
  if (!frames_.back().names.empty()) end_initializer();
}

bool Scopes::is_declared_in_this_block(std::string_view name) const {
  const Frame& frame = frames_.back();
  const Name* const found = frame.find(name);
  const std::size_t block_start = frame.block_starts.empty() ? 0 : frame.block_starts.back();
  return found != nullptr && found >= frame.names.data() + block_start;
}

const Local& Scopes::declare(std::string_view name, std::optional<std::size_t> slot) {
  Frame& frame = frames_.back();
  const std::size_t next_slot =
      frame.names.empty() ? first_argument_slot : frame.names.back().local->slot + 1;
  Local& local = program_.locals.emplace_back(Local{slot.value_or(next_slot)});
  frame.names.push_back({name, &local});
  frame.function->frame_slots = std::max(frame.function->frame_slots, local.slot + 1);
  return local;
}

bool Scopes::is_initializing(std::string_view name) const {
  const Name* const found = frames_.back().find(name);
  return found != nullptr && found->initializing;
}

Variable Scopes::resolve(std::string_view name) {
  for (std::size_t owner = frames_.size(); owner-- != 0;) {
    const Name* const found = frames_[owner].find(name);
    if (found == nullptr) continue;
    Variable variable{.place = Variable::Place::local, .local = found->local};
    for (std::size_t inner = owner + 1; inner != frames_.size(); ++inner) {
      found->local->captured = true;
      variable = capture(*frames_[inner].function, variable);
    }
    return variable;
  }
  return program_.global(name);
}

}  // namespace lox
