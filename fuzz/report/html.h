// Markup in which text stays text.
//
//   markup("<h2>{}</h2>{}", signature, table)    escapes the string, and takes the Html as it is

#pragma once

#include <fmt/core.h>

#include <concepts>
#include <string>
#include <string_view>

namespace midden::fuzz {

class Html {
 public:
  Html() = default;

  Html& operator+=(const Html& more) {
    markup_ += more.markup_;
    return *this;
  }
  const std::string& str() const { return markup_; }

  // The pattern must be an array, which no text that was read from a file is.
  template <std::size_t Size, class... Parts>
  friend Html markup(const char (&pattern)[Size], const Parts&... parts);

 private:
  // Safe between tags, and in a quoted attribute.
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

// An image that holds the drawing itself. As an image, an SVG can run and load nothing.
Html svg_image(std::string_view svg, std::string_view description);

}  // namespace midden::fuzz
