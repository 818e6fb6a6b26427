#include "support/json.h"

#include <nlohmann/json.hpp>

namespace midden::inline support {

std::string print_json(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace midden::inline support
