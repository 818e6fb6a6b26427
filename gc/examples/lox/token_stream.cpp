#include "lox/token_stream.h"

#include <algorithm>
#include <array>

namespace lox {

Token TokenStream::advance() {
  previous_ = next_;
  while (taken_ != tokens_.size()) {
    next_ = tokens_[taken_++];
    if (next_.kind != TokenKind::error) break;
    report(next_, next_.text);
  }
  return previous_;
}

bool TokenStream::accept(std::string_view symbol) {
  const bool matches = next_.is(symbol);
  if (matches) advance();
  return matches;
}

void TokenStream::expect(std::string_view symbol, std::string_view what) {
  if (!accept(symbol))
    fail(next_, "Expect '" + std::string(symbol) + "' " + std::string(what) + ".");
}

Token TokenStream::expect_identifier(std::string_view what) {
  if (next_.kind != TokenKind::identifier) fail(next_, "Expect " + std::string(what) + ".");
  return advance();
}

std::size_t TokenStream::comma_separated(const std::string& items,
                                         const std::function<void()>& parse_item) {
  constexpr std::size_t max_items = 255;
  std::size_t count = 0;
  for (bool more = !next_.is(")"); more; more = accept(",")) {
    if (count++ == max_items) report(next_, "Can't have more than 255 " + items + ".");
    parse_item();
  }
  expect(")", "after " + items);
  return count;
}

void TokenStream::check_depth() const {
  if (stack_guard_.is_exceeded()) throw TooDeep{};
}

void TokenStream::report(const Token& at, std::string_view message) {
  std::string where = " at '" + std::string(at.text) + "'";
  if (at.kind == TokenKind::end) where = " at end";
  if (at.kind == TokenKind::error) where = "";
  errors_.push_back("[line " + std::to_string(at.line) + "] Error" + where + ": " +
                    std::string(message));
}

void TokenStream::fail(const Token& at, std::string_view message) {
  report(at, message);
  throw SyntaxError{};
}

void TokenStream::resynchronise() {
  constexpr std::array starters{"class", "fun", "var", "for", "if", "while", "print", "return"};
  const auto starts_statement = [this](const char* keyword) { return next_.is(keyword); };
  do {
    advance();
  } while (!at_end() && !previous_.is(";") && std::ranges::none_of(starters, starts_statement));
}

}  // namespace lox
