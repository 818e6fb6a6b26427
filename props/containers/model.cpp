#include "props/containers/model.h"

#include <algorithm>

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
  return std::erase_if(bindings, [&](const Binding& binding) { return binding.key == key; }) != 0;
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
  }
  weak.bindings.assign(survivors.begin(), survivors.end());
  return dead;
}

}  // namespace midden::props::containers
