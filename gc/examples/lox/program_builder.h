#pragma once

#include <cstddef>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "lox/scanner.h"
#include "lox/syntax.h"

namespace lox {

// Adds nodes to a program, which owns them. The strings passed to the builder must outlive it.
class ProgramBuilder {
 public:
  explicit ProgramBuilder(Program& program) : program_(program) {}

  const Expression* add(const Token& at, expression::Form form) {
    return &program_.expressions.emplace_back(Expression{at.line, std::move(form)});
  }
  const Statement* add(statement::Form form) {
    return &program_.statements.emplace_back(Statement{std::move(form)});
  }
  Function& add_function() { return program_.functions.emplace_back(); }
  Local& add_local(std::size_t slot) { return program_.locals.emplace_back(Local{slot}); }

  TextId text_id(std::string_view text) {
    const auto [entry, fresh] =
        text_ids_.try_emplace(text, static_cast<TextId>(program_.texts.size()));
    if (fresh) program_.texts.emplace_back(text);
    return entry->second;
  }

  Variable global(std::string_view name) {
    return {.place = Variable::Place::global, .index = static_cast<std::size_t>(text_id(name))};
  }

 private:
  Program& program_;
  std::unordered_map<std::string_view, TextId> text_ids_;
};

}  // namespace lox
