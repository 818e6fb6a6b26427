// Passes that rename roots. All threads share a global root, and every other root belongs to one
// thread.

#include <algorithm>
#include <optional>
#include <ranges>
#include <span>

#include "repro/minimize/passes/passes.h"
#include "repro/minimize/rewire.h"

namespace midden::repro::passes {
namespace {

using Roots = std::vector<Root>;

// Returns each root that the steps name, once, in the order of first use.
Roots roots_in(std::span<const Step> steps) {
  Roots roots;
  for (const Root root : roots_named_by(steps)) {
    if (std::ranges::count(roots, root) == 0) roots.push_back(root);
  }
  return roots;
}

void rename_root(Steps& steps, Root from, Root to) {
  rename_roots(steps, [&](Root root) { return root == from ? to : root; });
}

std::optional<Root> unused_rooted(const Steps& steps) {
  const Roots used = roots_in(steps);
  for (Root root; root.index < roots_per_kind; ++root.index) {
    if (std::ranges::count(used, root) == 0) return root;
  }
  return std::nullopt;
}

// Returns the name that the root would have if the roots of each kind were numbered in the order of
// the list.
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

// A step that only passes a value on, or that makes an object where an existing one would do, can
// be deleted if two roots are merged.
void delete_by_sharing_roots(Search& search) {
  for (const StepIndex index : search.positions()) delete_by_sharing(search, index);
}

void renumber_roots(Search& search) {
  Steps all_steps;
  std::ranges::copy(std::views::join(search.best().threads), std::back_inserter(all_steps));
  const Roots all = roots_in(all_steps);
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
