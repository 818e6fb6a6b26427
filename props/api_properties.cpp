// The commands of the stateful model. Each also spells itself as steps, so that a failing sequence
// is saved as a scenario.

#include <gtest/gtest.h>
#include <rapidcheck/state.h>

#include "props/api_model.h"
#include "props/generators.h"
#include "props/property.h"
#include "repro/scenario/operands.h"

namespace midden::props {
namespace {

struct SystemUnderTest {
  Trial& trial;
  repro::Scenario transcript;
  Runtime runtime{transcript.heap};

  void note(const repro::Step& step) {
    transcript.threads.front().push_back(step);
    trial.blame(transcript);
  }
};

repro::Root name_of_root(std::size_t root) {
  return {root + 1 == model_roots ? repro::RootKind::pin : repro::RootKind::handle,
          static_cast<std::uint8_t>(root)};
}

// Draws every operand that any command needs.
class ApiCommand : public rc::state::Command<Model, SystemUnderTest> {
 public:
  void run(const Model& before, SystemUnderTest& sut) const final {
    perform(before, sut);
    sut.runtime.check_against(nextState(before));
  }

 protected:
  virtual void perform(const Model& before, SystemUnderTest& sut) const = 0;

  repro::Step step(repro::Op op) const {
    return repro::canonical({.op = op,
                             .to = name_of_root(to),
                             .from = name_of_root(from),
                             .shape = repro::Shape::pair,
                             .slot = static_cast<std::uint32_t>(slot)});
  }

  std::size_t to = *below<std::size_t>(model_roots);
  std::size_t from = *below<std::size_t>(model_roots);
  std::size_t slot = *below<std::size_t>(model_slots);
};

struct Allocate : ApiCommand {
  void apply(Model& model) const override {
    model.roots.at(to) = model.objects.size();
    model.objects.emplace_back();
  }
  void perform(const Model& before, SystemUnderTest& sut) const override {
    sut.note(step(repro::Op::alloc));
    Cell* const cell = sut.runtime.mutator().make<Cell>();
    RC_ASSERT(cell != nullptr);
    RC_ASSERT(cell->serial == 0U);
    cell->serial = before.objects.size();
    sut.runtime.set(to, cell);
  }
};

struct Move : ApiCommand {
  void apply(Model& model) const override { model.roots.at(to) = model.roots.at(from); }
  void perform(const Model& /*before*/, SystemUnderTest& sut) const override {
    sut.note(step(repro::Op::move));
    sut.runtime.set(to, sut.runtime.get(from));
  }
};

struct Store : ApiCommand {
  void checkPreconditions(const Model& model) const override { RC_PRE(model.roots.at(to) != 0U); }
  void apply(Model& model) const override {
    model.objects[model.roots.at(to)].slots.at(slot) = model.roots.at(from);
  }
  void perform(const Model& /*before*/, SystemUnderTest& sut) const override {
    sut.note(step(repro::Op::store));
    Runtime& runtime = sut.runtime;
    runtime.get(to)->slot(slot).store(runtime.mutator(), runtime.get(from));
  }
};

struct Load : ApiCommand {
  void checkPreconditions(const Model& model) const override { RC_PRE(model.roots.at(from) != 0U); }
  void apply(Model& model) const override {
    model.roots.at(to) = model.objects[model.roots.at(from)].slots.at(slot);
  }
  void perform(const Model& /*before*/, SystemUnderTest& sut) const override {
    sut.note(step(repro::Op::load));
    sut.runtime.set(to, sut.runtime.get(from)->slot(slot).get());
  }
};

struct Watch : ApiCommand {
  void checkPreconditions(const Model& model) const override {
    RC_PRE(model.roots.at(from) != 0U && !model.objects[model.roots.at(from)].watched);
  }
  void apply(Model& model) const override { model.objects[model.roots.at(from)].watched = true; }
  void perform(const Model& before, SystemUnderTest& sut) const override {
    constexpr repro::Root weak{repro::RootKind::rooted, 1};
    sut.note({.op = repro::Op::weak, .to = weak, .from = name_of_root(from)});
    sut.note({.op = repro::Op::store,
              .from = weak,
              .slot = static_cast<std::uint32_t>(before.roots.at(from))});
    sut.note(step(repro::Op::id));
    sut.note(step(repro::Op::finalizer));
    sut.runtime.watch(from);
  }
};

template <Collection Kind, repro::Op AsOp>
struct Collect : ApiCommand {
  void perform(const Model& /*before*/, SystemUnderTest& sut) const override {
    sut.note({.op = AsOp});
    RC_ASSERT(sut.runtime.mutator().collect(Kind));
  }
};
using Minor = Collect<Collection::minor, repro::Op::minor>;
using Compact = Collect<Collection::compacting, repro::Op::compact>;

struct Quiesce : ApiCommand {
  void apply(Model& model) const override {
    const std::set<Serial> reachable = model.reachable();
    for (Serial serial = 1; serial != model.objects.size(); ++serial)
      model.objects[serial].freed = !reachable.contains(serial);
  }
  void perform(const Model& before, SystemUnderTest& sut) const override {
    for (std::size_t round = sut.runtime.quiesce(); round != 0; --round) {
      sut.note({.op = repro::Op::major});
      sut.note({.op = repro::Op::finalize});
    }
    RC_ASSERT(sut.runtime.count_cells() == before.reachable().size());
  }
};

TEST(Property, ThePublicApiFollowsItsModel) {
  check([](Trial& trial) {
    repro::Scenario opening;
    opening.heap = *roomy_settings();
    // In the transcript, r0 holds the weak references.
    opening.threads.push_back(
        {{.op = repro::Op::alloc, .shape = repro::Shape::array, .length = 128}});
    SystemUnderTest sut{trial, opening};
    const auto any_command =
        rc::state::gen::execOneOfWithArgs<Allocate, Allocate, Move, Store, Store, Store, Load,
                                          Watch, Minor, Compact, Quiesce>();
    // At rapidcheck's own size, few sequences go on long enough to store into an old object.
    rc::state::runAll(*rc::gen::scale(2, rc::state::gen::commands(Model{}, any_command)), Model{},
                      sut);
    const ProbeCounts probes = sut.runtime.mutator().heap().probes();
    for (const Probe probe : {Probe::slot_remembered, Probe::weak_cleared, Probe::finalizer_ran,
                              Probe::id_moved, Probe::young_pin_kept}) {
      trial.subject(std::string(name_of(probe)), probes[probe] != 0);
    }
  });
}

}  // namespace
}  // namespace midden::props
