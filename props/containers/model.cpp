#include "props/containers/model.h"

#include <algorithm>
#include <utility>

namespace midden::props::containers {

std::optional<Item> ModelMap::get(Item key) const {
  const auto found = std::ranges::find(bindings, key, &Binding::key);
  return found != bindings.end() ? std::optional(found->value) : std::nullopt;
}

void ModelMap::set(Item key, Item value) {
  const auto found = std::ranges::find(bindings, key, &Binding::key);
  if (found != bindings.end()) {
    found->value = value;
  } else {
    bindings.push_back({key, value});
  }
}

bool ModelMap::erase(Item key) {
  const auto found = std::ranges::find(bindings, key, &Binding::key);
  if (found == bindings.end()) return false;
  for (OpenWalk& walk : walks) {
    if (std::cmp_greater_equal(found - bindings.begin(), walk.passed)) continue;
    --walk.passed;
    walk.lost_a_passed_entry = true;
  }
  bindings.erase(found);
  return true;
}

void ModelMap::clear() {
  while (!bindings.empty()) erase(bindings.back().key);
}

std::optional<Binding> ModelMap::next(OpenWalk& walk) const {
  return walk.passed != bindings.size() ? std::optional(bindings[walk.passed++]) : std::nullopt;
}

std::vector<bool> Model::reachable() const {
  std::vector<bool> reached(objects.size());
  reached[0] = true;
  bool grew = false;
  const auto reach = [&](Item item) {
    for (; !reached[item.serial]; item = objects[item.serial].link) {
      reached[item.serial] = grew = true;
    }
  };

  std::ranges::for_each(roots, reach);
  std::ranges::for_each(vector, reach);
  for (const Binding& binding : strong.bindings) {
    reach(binding.key);
    reach(binding.value);
  }
  do {
    grew = false;
    for (const Binding& binding : weak.bindings) {
      if (reached[binding.key.serial]) reach(binding.value);
    }
  } while (grew);
  return reached;
}

std::vector<Binding> Model::follow_weak_deaths(std::span<const Binding> survivors) {
  std::vector<Binding> dead;
  auto survivor = survivors.begin();
  for (const Binding& binding : weak.bindings) {
    if (survivor != survivors.end() && *survivor == binding) {
      ++survivor;
    } else {
      dead.push_back(binding);
    }
  }
  require(survivor == survivors.end(), "a weak map holds only what was set, in that order");
  if (dead.empty()) return dead;

  const std::vector<bool> reached = reachable();
  for (const Binding& binding : dead) {
    require(!reached[binding.key.serial], "a weak entry lasts as long as its key");
    weak.erase(binding.key);
  }
  return dead;
}

}  // namespace midden::props::containers
