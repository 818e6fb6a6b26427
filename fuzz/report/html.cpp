#include "fuzz/report/html.h"

#include <cctype>

#include "fuzz/report/text.h"

namespace midden::fuzz {

std::string Html::embed(std::string_view text) {
  std::string escaped;
  for (const char c : printable(text)) {
    switch (c) {
      case '&': escaped += "&amp;"; break;
      case '<': escaped += "&lt;"; break;
      case '>': escaped += "&gt;"; break;
      case '"': escaped += "&quot;"; break;
      case '\'': escaped += "&#39;"; break;
      default: escaped += c;
    }
  }
  return escaped;
}

Html svg_image(std::string_view svg, std::string_view description) {
  std::string encoded;
  for (const char c : svg) {
    const auto byte = static_cast<unsigned char>(c);
    const bool is_plain = std::isalnum(byte) != 0 || c == '.' || c == ',' || c == '-' || c == '=';
    encoded += is_plain ? std::string(1, c) : fmt::format("%{:02X}", byte);
  }
  return markup(R"(<img alt="{}" src="data:image/svg+xml,{}">)", description, encoded);
}

}  // namespace midden::fuzz
