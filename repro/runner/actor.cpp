#include "repro/runner/actor.h"

namespace midden::repro {

Actor::Actor(Stage& stage, std::uint32_t thread)
    : stage_(stage),
      executor_(stage.executor()),
      codec_(WordCodec::of(stage.scenario().heap.encoding)),
      step_{thread, 0} {}

void Actor::perform(const Steps& steps) {
  performing_ = true;
  for (std::uint32_t index = 0; index != steps.size(); ++index) {
    step_.step = index;
    executor_.begin_step(steps[index]);
    stage_.listener().before_step(step_);
    stage_.count(&Exercise::steps);
    if (!botch(steps[index])) perform(steps[index]);
  }
  performing_ = false;
  detach();
}

std::optional<StepIndex> Actor::step_under_way() const {
  return performing_ ? std::optional(step_) : std::nullopt;
}

void Actor::perform(const Step& step) {
  switch (step.op) {
    case Op::attach:
      detach();
      place_ = step.count;
      ensure_running();
      break;
    case Op::detach: detach(); break;
    case Op::destroy_heap:
      detach();
      stage_.destroy_world_if_unused(place_);
      break;
    case Op::enter_native:
      if (resident_ != nullptr || ensure_running()) enter_native();
      break;
    case Op::yield: executor_.yield(); break;
    case Op::stall: executor_.sleep(2 * World::patience); break;
    case Op::signal: stage_.raise_signal(step.count); break;
    case Op::await: await(step.count); break;
    case Op::fork: executor_.fork(); break;
    default:
      if (ensure_running()) perform_on_heap(step);
      break;
  }
}

void Actor::perform_on_heap(const Step& step) {
  switch (step.op) {
    case Op::alloc: return set(step.to, allocate(step.shape, step.length));
    case Op::move: return set(step.to, get(step.from));
    case Op::drop: return resident_->drop(step.to, world_->globals());
    case Op::release:
      resident_->release(step.to);
      return resident_->drop(step.to, world_->globals());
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
    case Op::finalizer: return add_finalizer(get(step.from), step.action);
    case Op::cancel: return cancel_finalizers(get(step.from));
    case Op::queue_finalizers: return queue_finalizers();
    case Op::finalize: return run_finalizers();
    case Op::id: return take_id(get(step.from));
    case Op::peek_id: return peek_id(get(step.from));
    case Op::find: return set(step.to, find(step.count));

    case Op::minor: return collect(Collection::minor);
    case Op::major: return collect(Collection::major);
    case Op::compact: return collect(Collection::compacting);
    case Op::poll: mutator().poll(); return world_->check_may_run(step_.thread);
    case Op::charge: return charge(step.count);
    case Op::refund: return refund(step.count);
    case Op::walk: return walk();
    case Op::explain: return explain(step.to);

    case Op::forbid: return resident_->open_scope();
    case Op::allow: return resident_->close_scope();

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
    case Op::fork: return;
  }
}

// False if there is no heap to be had.
bool Actor::ensure_running() {
  if (world_ == nullptr) {
    world_ = stage_.join_world(place_);
    if (world_ == nullptr) return false;
    resident_ = &world_->resident(step_.thread);
    resident_->attach(world_->heap(), step_.thread);
  }
  read_lent_objects();
  resident_->leave_native();
  world_->check_may_run(step_.thread);
  return true;
}

void Actor::detach() {
  if (world_ == nullptr) return;
  read_lent_objects();
  std::exchange(resident_, nullptr)->detach();
  world_ = nullptr;
  stage_.leave_world(place_);
}

void Actor::enter_native() {
  if (resident_->in_native()) return;
  for (std::uint8_t index = 0; index != roots_per_kind; ++index) lend({RootKind::pin, index});
  resident_->enter_native();
}

void Actor::lend(Root root) {
  if (const void* const object = pointer_in(get(root)))
    lent_.emplace_back(object, &type_of_object(object));
}

// From native code, and so perhaps in the middle of a pause.
void Actor::read_lent_objects() {
  if (lent_.empty()) return;
  if (world_->is_paused()) stage_.count(&Exercise::pins_read_in_pauses, lent_.size());
  for (const auto& [object, type] : lent_) {
    if (&type_of_object(object) != type)
      stage_.fail("disturbed-pin", "native code read a pinned object's header, which had changed");
  }
  lent_.clear();
}

void Actor::await(std::uint32_t signal) {
  if (resident_ != nullptr) {
    if (resident_->in_scope()) resident_->leave_native();
    while (resident_->in_scope()) resident_->close_scope();
    enter_native();
  }
  stage_.await_signal(step_.thread, signal);
}

void Actor::collect(Collection kind) {
  const std::uint64_t before = world_->cycles();
  const bool claimed = mutator().collect(kind);
  const bool happened = world_->cycles() != before;
  if (claimed != happened || happened == resident_->in_scope()) {
    stage_.fail("request-mishandled",
                "a request must collect, and say so, unless it is in a scope");
  }
}

void Actor::record(Ticket ticket, Event event) {
  world_->check_may_run(step_.thread);
  world_->journal().record(ticket, step_, std::move(event));
}

}  // namespace midden::repro
