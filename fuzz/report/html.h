// Builds HTML in which all text is escaped, so that a log or a file name can never inject markup.
//
//   markup("<h2>{}</h2>{}", signature, table)  // escapes the string; inserts the Html as it is

#pragma once

#include <fmt/core.h>

#include <concepts>
#include <string>
#include <string_view>

namespace midden::fuzz {

class Html {
 public:
  Html& operator+=(const Html& more) {
    markup_ += more.markup_;
    return *this;
  }
  const std::string& str() const { return markup_; }

  // The pattern is not escaped. It must be a char array, so that text read at run time cannot be
  // passed by mistake.
  template <std::size_t Size, class... Parts>
  friend Html markup(const char (&pattern)[Size], const Parts&... parts);

 private:
  // Escapes text so that it is safe both between tags and in a quoted attribute.
  static std::string embed(std::string_view text);
  static const std::string& embed(const Html& html) { return html.markup_; }
  template <class Number>
    requires std::integral<Number> || std::floating_point<Number>
  static Number embed(Number number) {
    return number;
  }

  std::string markup_;
};

template <std::size_t Size, class... Parts>
Html markup(const char (&pattern)[Size], const Parts&... parts) {
  Html html;
  html.markup_ = fmt::format(fmt::runtime(pattern), Html::embed(parts)...);
  return html;
}

// Embeds an SVG drawing as an <img> with a data URL. Inside an <img>, an SVG cannot run scripts or
// load anything.
Html svg_image(std::string_view svg, std::string_view description);

}  // namespace midden::fuzz
