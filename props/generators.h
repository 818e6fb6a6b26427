// rapidcheck generators for graphs, heap settings and scenarios. Each shrinks towards its simplest
// value.

#pragma once

#include <rapidcheck.h>

#include "props/graph.h"

namespace midden::props {

// Generates a value from 0 to `count - 1`. All are equally likely, whatever rapidcheck's size is.
template <class T>
rc::Gen<T> below(std::size_t count) {
  return rc::gen::map(rc::gen::resize(rc::kNominalSize, rc::gen::inRange<std::size_t>(0, count)),
                      [](std::size_t value) { return static_cast<T>(value); });
}

rc::Gen<GraphSpec> any_graph();

// Generates settings whose heap limit is far above the size of any generated graph.
rc::Gen<HeapSettings> roomy_settings();

// A step that causes a collection, and the position at which to insert it among other steps.
struct Interruption {
  Op op = Op::minor;
  std::uint16_t position = 0;
};
rc::Gen<std::vector<Interruption>> any_collections();

// Returns the steps with the interruptions inserted.
Steps interrupted(Steps steps, const std::vector<Interruption>& interruptions);

// Generates any scenario that the text format can hold, whether or not it makes sense to run.
rc::Gen<repro::Scenario> any_scenario();

}  // namespace midden::props
