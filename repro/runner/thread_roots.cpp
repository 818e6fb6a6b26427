#include "repro/runner/thread_roots.h"

#include <bit>
#include <utility>

namespace midden::repro {
namespace {

void destroy_in_native_code(ThreadRoots& roots, auto& handle) {
  auto doomed = std::move(handle);
  // A pause may race with the reset. The handle is cleared first, so the result is the same either
  // way.
  doomed.set(roots.mutator(), 0);
  roots.enter_native();
  doomed.reset();
  roots.leave_native();
}

}  // namespace

void ThreadRoots::attach(Heap& heap, std::uint32_t thread, Globals& globals) {
  // Mutator's constructor may wait out a pause, whose leader must not see half an attachment. So
  // the members are set only at the end.
  auto attachment = std::make_unique<Attachment>(heap, mutator_name(thread));
  while (attachment->rooted.size() != roots_per_kind)
    attachment->rooted.emplace_back(attachment->mutator);
  const auto visit_stack = [&stack = attachment->stack](Visitor& visitor) {
    for (Word& word : stack) visitor.visit(word);
  };
  attachment->stack_callback.emplace(attachment->mutator, "stack", visit_stack);
  thread_ = thread;
  globals_ = &globals;
  mutator_ = &attachment->mutator;
  attachment_ = std::move(attachment);
  reports_stack_.store(true, std::memory_order_relaxed);
}

void ThreadRoots::detach() {
  const bool from_native = in_native_;
  leave_native();
  close_all_scopes();
  sleepers().dismiss(mutator());
  has_tlab = false;
  const std::unique_ptr<Attachment> leaving = std::move(attachment_);
  while (!leaving->rooted.empty()) leaving->rooted.pop_back();
  leaving->stack = {};
  if (from_native) leaving->mutator.enter_native();
  leaving->stack_callback.reset();
  reports_stack_.store(false, std::memory_order_relaxed);
}

void ThreadRoots::leave_attached() {
  remains_.reset();
  const bool from_native = in_native_;
  leave_native();
  open_scopes_ = 0;
  has_tlab = false;
  remains_ = std::move(attachment_);
  remains_->stack_callback.reset();
  reports_stack_.store(false, std::memory_order_relaxed);
  if (!from_native) return;
  // A pause may come before or after the collector drops these Rooteds. They are cleared, so that
  // the result is the same either way.
  for (Rooted<Word>& rooted : remains_->rooted) rooted.set(0);
  has_left_rooteds_.store(true, std::memory_order_relaxed);
  remains_->mutator.enter_native();
}

// This leaks the mutator. Destroying it would detach the thread, which is the collector's job here.
void ThreadRoots::lose_thread() {
  temporaries_.clear();
  open_scopes_ = 0;
  has_tlab = false;
  native_since_.store(0, std::memory_order_relaxed);
  if (Attachment* const lost = attachment_.release()) lost->stack = {};
}

void ThreadRoots::enter_native() {
  if (std::exchange(in_native_, true)) return;
  const bool stops = !in_scope();
  mutator().enter_native();
  const std::uint64_t time = native_clock.fetch_add(1, std::memory_order_relaxed) + 1;
  native_since_.store(stops ? time : never, std::memory_order_relaxed);
}

void ThreadRoots::leave_native() {
  if (!std::exchange(in_native_, false)) return;
  native_since_.store(never, std::memory_order_relaxed);
  mutator().leave_native();
}

void ThreadRoots::open_scope() {
  if (open_scopes_ != max_scopes) attachment_->scopes.at(open_scopes_++).emplace(mutator());
}

void ThreadRoots::close_scope() {
  if (open_scopes_ != 0) attachment_->scopes.at(--open_scopes_).reset();
}

Word ThreadRoots::get(Root root) const {
  if (root.kind == RootKind::global) return globals_->at(root.index).get();
  if (root.kind == RootKind::handle) return handles_.at(root.index).get();
  if (root.kind == RootKind::pin) return pins_.at(root.index).get();
  if (attachment_ == nullptr) return 0;
  return root.kind == RootKind::stack ? attachment_->stack.at(root.index)
                                      : attachment_->rooted.at(root.index).get();
}

void ThreadRoots::set(Root root, Word word) {
  used_.at(static_cast<std::size_t>(root.kind)) |= static_cast<std::uint8_t>(1U << root.index);
  switch (root.kind) {
    case RootKind::rooted: attachment_->rooted.at(root.index).set(word); break;
    case RootKind::stack: attachment_->stack.at(root.index) = word; break;
    case RootKind::handle: handles_.at(root.index).set(mutator(), word); break;
    // A pin is assigned from a temporary, so that scenarios also exercise moving a handle.
    case RootKind::pin: pins_.at(root.index) = Pinned<Word>(mutator(), word); break;
    case RootKind::global: globals_->at(root.index).set(mutator(), word); return;
  }
  MIDDEN_CHECK(get(root) == word, "a root holds what it was given");
}

void ThreadRoots::drop(Root root) {
  if (root.kind == RootKind::handle) return handles_.at(root.index).reset();
  if (root.kind == RootKind::pin) return pins_.at(root.index).reset();
  set(root, 0);
}

void ThreadRoots::release(Root root) {
  used_.at(static_cast<std::size_t>(root.kind)) |= static_cast<std::uint8_t>(1U << root.index);
  if (root.kind == RootKind::handle) destroy_in_native_code(*this, handles_.at(root.index));
  if (root.kind == RootKind::pin) destroy_in_native_code(*this, pins_.at(root.index));
  drop(root);
}

void ThreadRoots::lend(Word word, std::size_t most) {
  lent_.emplace_back(mutator(), word);
  while (lent_.size() > most) lent_.pop_front();
}

std::size_t ThreadRoots::memory_bytes() const {
  return lent_.size() * sizeof(Pinned<Word>) +
         (attachment_ != nullptr ? attachment_->sleepers.memory_bytes() : 0);
}

std::size_t ThreadRoots::frame_root_count() const {
  const bool has_rooteds =
      attachment_ != nullptr || has_left_rooteds_.load(std::memory_order_relaxed);
  const std::size_t rooted = has_rooteds ? roots_per_kind : 0;
  return rooted + (reports_stack_.load(std::memory_order_relaxed) ? roots_per_kind : 0);
}

void ThreadRoots::list_roots(std::vector<RootSnapshot>& roots) const {
  for (const RootKind kind : {RootKind::rooted, RootKind::stack, RootKind::handle, RootKind::pin}) {
    for (unsigned used = used_.at(static_cast<std::size_t>(kind)); used != 0; used &= used - 1) {
      const Root name{kind, static_cast<std::uint8_t>(std::countr_zero(used))};
      roots.push_back({RootSnapshot::Role::named, name, thread_, get(name)});
    }
  }
  for (const Pinned<Word>& pin : lent_)
    roots.push_back({RootSnapshot::Role::named, {RootKind::pin, 0}, thread_, pin.get()});
  for (const HeldWord& temporary : temporaries_)
    roots.push_back({temporary.role, {}, thread_, *temporary.word});
}

}  // namespace midden::repro
