// The JSON type that all the tools use. It keeps keys in the order that they were added.

#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

namespace midden::inline support {

using Json = nlohmann::ordered_json;

// Prints on one line. Bytes that are not UTF-8, as a log or a file's name may hold, are replaced.
std::string print_json(const Json& json);

}  // namespace midden::inline support
