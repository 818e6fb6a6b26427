// Passes that rename roots. A global is one root for all threads; any other belongs to its thread.

#include <algorithm>
#include <optional>
#include <span>

#include "repro/minimize/passes/passes.h"
#include "repro/minimize/root_operands.h"

namespace midden::repro::passes {
namespace {

using Roots = std::vector<Root>;

bool contains(const Roots& roots, Root root) {
  return std::ranges::find(roots, root) != roots.end();
}

// Adds the roots that are not yet listed, in order of first use.
void add_roots(Roots& roots, std::span<const Step> steps) {
  for (const Root root : roots_named_by(steps)) {
    if (!contains(roots, root)) roots.push_back(root);
  }
}

Roots roots_in(std::span<const Step> steps) {
  Roots roots;
  add_roots(roots, steps);
  return roots;
}

void rename_root(Steps& steps, Root from, Root to) {
  rename_roots(steps, [&](Root root) { return root == from ? to : root; });
}

std::optional<Root> unused_rooted(const Steps& steps) {
  const Roots used = roots_in(steps);
  for (Root root; root.index < roots_per_kind; ++root.index) {
    if (!contains(used, root)) return root;
  }
  return std::nullopt;
}

// The root's name if each kind were numbered in the order of the list.
Root renumbered(Root root, const Roots& roots) {
  const auto earlier =
      std::ranges::count(roots.begin(), std::ranges::find(roots, root), root.kind, &Root::kind);
  return {.kind = root.kind, .index = static_cast<std::uint8_t>(earlier)};
}

bool delete_by_sharing(Search& search, StepIndex index) {
  const Roots others = roots_in(search.steps_of(index.thread));
  for (const Root root : roots_in({&search.step_at(index), 1})) {
    for (const Root other : others) {
      const bool deleted = search.attempt_edit([&](Scenario& scenario) {
        erase_step(scenario, index);
        rename_root(scenario.threads[index.thread], root, other);
      });
      if (deleted) return true;
    }
  }
  return false;
}

}  // namespace

void simplify_root_kinds(Search& search) {
  for (std::size_t thread = 0; thread < search.best().threads.size(); ++thread) {
    for (const Root root : roots_in(search.steps_of(thread))) {
      const std::optional<Root> plain = unused_rooted(search.steps_of(thread));
      if (!plain || root.kind == RootKind::rooted) continue;
      search.attempt_edit(
          [&](Scenario& scenario) { rename_root(scenario.threads[thread], root, *plain); });
    }
  }
}

// A step that only passes a value on, or makes an object where another would do, can go if two
// roots become one.
void delete_by_sharing_roots(Search& search) {
  for (const StepIndex index : search.positions()) delete_by_sharing(search, index);
}

void renumber_roots(Search& search) {
  Roots all;
  for (const Steps& steps : search.best().threads) add_roots(all, steps);
  search.attempt_edit([](Scenario& scenario) {
    for (Steps& steps : scenario.threads) {
      rename_roots(steps, [own = roots_in(steps)](Root root) {
        return root.kind == RootKind::global ? root : renumbered(root, own);
      });
    }
  });
  search.attempt_edit([&](Scenario& scenario) {
    for (Steps& steps : scenario.threads) {
      rename_roots(steps, [&](Root root) {
        return root.kind == RootKind::global ? renumbered(root, all) : root;
      });
    }
  });
}

}  // namespace midden::repro::passes
