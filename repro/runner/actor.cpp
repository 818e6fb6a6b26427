#include "repro/runner/actor.h"

#include "repro/oracle/midden/declared_bounds.h"

namespace midden::repro {

Actor::Actor(ScenarioRun& scenario_run, std::uint32_t thread)
    : run_(scenario_run),
      executor_(scenario_run.executor()),
      codec_(WordCodec::of(scenario_run.scenario().heap.encoding)),
      is_soak_(scenario_run.scenario().is_soak()),
      unwatched_bytes_(declared_bounds(scenario_run.scenario().heap).slack_bytes),
      step_{thread, 0} {}

bool Actor::perform(const Steps& steps) {
  take_over_thread();
  performing_ = true;
  turns_.resize(steps.size());
  while (const std::optional<std::size_t> index = cursor_.next(steps)) {
    const Step& step = steps[*index];
    step_.step = static_cast<std::uint32_t>(*index);
    step_began_ = ThreadRoots::native_entries();
    executor_.begin_step(step);
    run_.listener().before_step(step_);
    run_.count(&Exercise::steps);
    if (may_drop_much(step.op)) show_peak();
    if (!botch(step)) perform(step);
    if (thread_is_ending_) return false;
    if (is_running_a_soak()) keep_soak_watched(step.op);
  }
  show_peak();
  performing_ = false;
  detach();
  return true;
}

bool Actor::is_running_a_soak() const {
  return is_soak_ && own_roots_ != nullptr && !own_roots_->in_native();
}

// A step outside any loop starts a new phase, and may overwrite the last one's root. A thread in
// native code may end before it can be shown again.
bool Actor::may_drop_much(Op op) const {
  constexpr std::array droppers{Op::drop,        Op::release,     Op::thin,
                                Op::attach,      Op::detach,      Op::destroy_heap,
                                Op::exit_thread, Op::test_cancel, Op::enter_native};
  return is_soak_ && (!cursor_.is_in_loop() || std::ranges::count(droppers, op) != 0);
}

// Data that is built and dropped between two cycles would otherwise never be seen to have lived.
void Actor::show_peak() {
  if (!is_running_a_soak() || own_roots_->activity.allocated_bytes <= unwatched_bytes_ / 16) return;
  own_roots_->activity.is_about_to_drop = true;
  pause_for_the_watch();
}

void Actor::keep_soak_watched(Op op) {
  if (op == Op::poll || op == Op::finalize) own_roots_->note_safepoint();
  if (own_roots_->activity.allocated_bytes > unwatched_bytes_) pause_for_the_watch();
}

// A soak is judged in pauses, and a faulty collector may have none.
void Actor::pause_for_the_watch() {
  if (!own_roots_->in_scope()) testing::stop_the_world(mutator());
}

std::optional<StepIndex> Actor::step_under_way() const {
  return performing_ ? std::optional(step_) : std::nullopt;
}

void Actor::perform(const Step& step) {
  switch (step.op) {
    case Op::attach:
      detach();
      // ThreadRoots memory is the process's, so a soak has one heap.
      place_ = is_soak_ ? 0 : step.count;
      ensure_running();
      break;
    case Op::detach: detach(); break;
    case Op::destroy_heap:
      detach();
      run_.destroy_heap_if_unused(place_);
      break;
    case Op::enter_native:
      if (own_roots_ != nullptr || ensure_running()) enter_native();
      break;
    case Op::yield: executor_.yield(); break;
    case Op::stall: executor_.sleep(2 * HeapUnderTest::patience); break;
    case Op::signal: run_.raise_signal(step.count); break;
    case Op::await: await(step.count); break;
    case Op::fork: fork(); break;
    case Op::exit_thread: end_thread(); break;
    case Op::cancel_thread: run_.actor(step.count).cancel(); break;
    case Op::test_cancel: test_cancel(); break;
    case Op::repeat:
    case Op::end: break;
    default:
      if (ensure_running()) perform_on_heap(step);
      break;
  }
}

void Actor::perform_on_heap(const Step& step) {
  switch (step.op) {
    case Op::alloc: return set(step.to, allocate(step.shape, step.length));
    case Op::move: return set(step.to, get(step.from));
    case Op::drop: return own_roots_->drop(step.to, tested_->globals());
    case Op::release:
      own_roots_->release(step.to);
      return own_roots_->drop(step.to, tested_->globals());
    case Op::immediate: return set(step.to, codec_.immediate_like(get(step.from)));
    case Op::external_object: return set(step.to, codec_.reference_to(static_object_address()));
    case Op::tag:
      if (const Word word = get(step.to); pointer_in(word) != nullptr) {
        set(step.to, codec_.with_spare_bits(word, step.count));
      }
      return;
    case Op::oversize: return request_oversize(step.count);

    case Op::store: return store(get(step.to), step.slot, get(step.from));
    case Op::load: return set(step.to, load(get(step.from), step.slot));
    case Op::cas: return compare_and_swap(step);
    case Op::copy: return copy(step);
    case Op::ring:
    case Op::scatter: return store_in_next_slot(step);

    case Op::list: return build_list(step);
    case Op::tree: return build_tree(step);
    case Op::bush: return set(step.to, build_bush(step, step.count));
    case Op::fill: return fill(step);
    case Op::thin: return thin(step);
    case Op::garbage: return make_garbage(step);
    case Op::fill_nursery: return fill_nursery();
    case Op::chain: return build_chain(step);

    case Op::weak: return set(step.to, make_weak(get(step.from)));
    case Op::ephemeron: return set(step.to, make_ephemeron(get(step.with), get(step.from)));
    case Op::finalizer: add_finalizer(get(step.from), step.action); return;
    case Op::cancel: return cancel_finalizers(get(step.from));
    case Op::queue_finalizers: return queue_finalizers();
    case Op::finalize: return run_finalizers();
    case Op::id: return take_id(get(step.from));
    case Op::peek_id: return peek_id(get(step.from));
    case Op::find: return set(step.to, find(step.count));

    case Op::minor: return collect(Collection::minor);
    case Op::major: return collect(Collection::major);
    case Op::compact: return collect(Collection::compacting);
    case Op::idle: return idle();
    case Op::poll: return poll();
    case Op::charge: return charge(step.count);
    case Op::refund: return refund(step.count);
    case Op::own: return own(get(step.from), step.count);
    case Op::walk: return walk();
    case Op::explain: return explain(step.to);

    case Op::forbid: return own_roots_->open_scope();
    case Op::allow: return own_roots_->close_scope();

    // ensure_running() has left native code, and perform() does the rest.
    case Op::leave_native:
    case Op::attach:
    case Op::detach:
    case Op::destroy_heap:
    case Op::enter_native:
    case Op::yield:
    case Op::stall:
    case Op::signal:
    case Op::await:
    case Op::repeat:
    case Op::end:
    case Op::exit_thread:
    case Op::cancel_thread:
    case Op::test_cancel:
    case Op::fork: return;
  }
}

// False if there is no heap to be had.
bool Actor::ensure_running() {
  if (tested_ == nullptr) {
    tested_ = run_.join_heap(place_);
    if (tested_ == nullptr) return false;
    own_roots_ = &tested_->own_roots(step_.thread);
    own_roots_->attach(tested_->heap(), step_.thread);
  }
  read_lent_objects();
  own_roots_->leave_native();
  tested_->check_may_run(step_.thread);
  return true;
}

void Actor::detach() {
  if (tested_ == nullptr) return;
  read_lent_objects();
  std::exchange(own_roots_, nullptr)->detach();
  tested_ = nullptr;
  run_.leave_heap(place_);
}

void Actor::enter_native() {
  if (own_roots_->in_native()) return;
  for (std::uint8_t index = 0; index != roots_per_kind; ++index) lend({RootKind::pin, index});
  own_roots_->note_safepoint();
  own_roots_->enter_native();
}

void Actor::lend(Root root) {
  if (const void* const object = pointer_in(get(root)))
    lent_.emplace_back(object, &type_of_object(object));
}

// From native code, and so perhaps in the middle of a pause.
void Actor::read_lent_objects() {
  if (lent_.empty()) return;
  if (tested_->is_paused()) run_.count(&Exercise::pins_read_in_pauses, lent_.size());
  for (const auto& [object, type] : lent_) {
    if (&type_of_object(object) != type)
      run_.report(Promise::integrity, "disturbed-pin",
                  "native code read a pinned object's header, which had changed");
  }
  lent_.clear();
}

void Actor::await(std::uint32_t signal) {
  if (own_roots_ != nullptr) {
    if (own_roots_->in_scope()) own_roots_->leave_native();
    while (own_roots_->in_scope()) own_roots_->close_scope();
    enter_native();
  }
  run_.await_signal(step_.thread, signal);
}

void Actor::collect(Collection kind) {
  const std::uint64_t before = tested_->cycles();
  const bool claimed = mutator().collect(kind);
  own_roots_->note_safepoint();
  const bool happened = tested_->cycles() != before;
  if (claimed != happened || happened == own_roots_->in_scope()) {
    run_.report(Promise::pacing, "request-mishandled",
                "a request must collect, and say so, unless it is in a scope");
  }
}

void Actor::idle() {
  const std::uint64_t pauses = tested_->pauses();
  mutator().idle();
  if (!is_soak_ || own_roots_->in_scope()) return;
  own_roots_->activity.idled_after = pauses;
  pause_for_the_watch();
}

void Actor::poll() {
  mutator().poll();
  tested_->check_may_run(step_.thread);
  if (!own_roots_->in_scope()) record(event::Polled{});
}

void Actor::record(Ticket ticket, Event event) {
  tested_->check_may_run(step_.thread);
  if (!is_soak_) tested_->journal().record(ticket, step_, std::move(event));
}

}  // namespace midden::repro
