// What props-worker tells midden-props: lines of JSON on its stdout, among GoogleTest's own.
//
//   {"event": "ready"}
//   {"event": "begin", "test": "Property.IdsAndPinsHold"}
//   {"event": "end", "verdict": "fail", "explanation": "...", "cases": 7, "subjects": {...},
//    "scenario": "IdsAndPinsHold.scn"}
//
// The last three keys are there only for a property. A test that is skipped ends with "skip".

#pragma once

namespace midden::props {

// Starts each such line. It is ASCII's record separator, as in RFC 7464.
inline constexpr char event_mark = '\x1e';

}  // namespace midden::props
