// rapidcheck's generators. Each shrinks towards the simplest value.

#pragma once

#include <rapidcheck.h>

#include <cstddef>
#include <cstdint>
#include <vector>

#include "props/graph.h"

namespace midden::props {

// From 0 up to `count`, evenly, whatever rapidcheck's size.
template <class T>
rc::Gen<T> below(std::size_t count) {
  return rc::gen::map(rc::gen::resize(rc::kNominalSize, rc::gen::inRange<std::size_t>(0, count)),
                      [](std::size_t value) { return static_cast<T>(value); });
}

rc::Gen<GraphSpec> any_graph();

// With a limit that no generated graph comes near.
rc::Gen<repro::HeapSettings> roomy_settings();

// A step that collects, and where among other steps it goes.
struct Interruption {
  repro::Op op = repro::Op::minor;
  std::uint16_t position = 0;
};
rc::Gen<std::vector<Interruption>> any_collections();

repro::Steps interrupted(repro::Steps steps, const std::vector<Interruption>& interruptions);

// Any scenario that the format can hold, sensible or not.
rc::Gen<repro::Scenario> any_scenario();

}  // namespace midden::props
