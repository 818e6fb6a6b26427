#pragma once

#include <string>
#include <vector>

namespace midden::bench {

using Names = std::vector<std::string>;

}  // namespace midden::bench
