#include "data/formats/plural_forms.hpp"

#include <array>
#include <charconv>
#include <cstdint>
#include <map>

#include "text/unicode.hpp"

namespace heed {
namespace {

struct Operator {
  std::string_view sign;
  int precedence;
  uint64_t (*apply)(uint64_t, uint64_t);
};

// A sign comes before any shorter one that begins it.
constexpr std::array<Operator, 13> operators{{
    {"||", 1, [](uint64_t a, uint64_t b) -> uint64_t { return a != 0 || b != 0; }},
    {"&&", 2, [](uint64_t a, uint64_t b) -> uint64_t { return a != 0 && b != 0; }},
    {"==", 3, [](uint64_t a, uint64_t b) -> uint64_t { return a == b; }},
    {"!=", 3, [](uint64_t a, uint64_t b) -> uint64_t { return a != b; }},
    {"<=", 4, [](uint64_t a, uint64_t b) -> uint64_t { return a <= b; }},
    {">=", 4, [](uint64_t a, uint64_t b) -> uint64_t { return a >= b; }},
    {"<", 4, [](uint64_t a, uint64_t b) -> uint64_t { return a < b; }},
    {">", 4, [](uint64_t a, uint64_t b) -> uint64_t { return a > b; }},
    {"+", 5, [](uint64_t a, uint64_t b) { return a + b; }},
    {"-", 5, [](uint64_t a, uint64_t b) { return a - b; }},
    {"*", 6, [](uint64_t a, uint64_t b) { return a * b; }},
    {"/", 6, [](uint64_t a, uint64_t b) { return b == 0 ? 0 : a / b; }},
    {"%", 6, [](uint64_t a, uint64_t b) { return b == 0 ? 0 : a % b; }},
}};

/// Works a formula out for one n, while it reads it.
class Formula {
 public:
  Formula(std::string_view text, uint64_t n) : rest_(trim(text)), n_(n) {}

  std::optional<uint64_t> value() {
    const uint64_t result = choice();
    return sound_ && rest_.empty() ? std::optional(result) : std::nullopt;
  }

 private:
  bool take(std::string_view sign) {
    if (!rest_.starts_with(sign)) return false;
    rest_ = trim(rest_.substr(sign.size()));
    return true;
  }

  uint64_t choice() {
    const uint64_t condition = operation(1);
    if (!take("?")) return condition;
    const uint64_t if_true = choice();
    sound_ = take(":") && sound_;
    const uint64_t if_false = choice();
    return condition != 0 ? if_true : if_false;
  }

  const Operator* take_operator(int least_precedence) {
    for (const Operator& candidate : operators) {
      if (candidate.precedence >= least_precedence && take(candidate.sign)) return &candidate;
    }
    return nullptr;
  }

  uint64_t operation(int least_precedence) {
    uint64_t left = operand();
    while (const Operator* found = take_operator(least_precedence)) {
      left = found->apply(left, operation(found->precedence + 1));
    }
    return left;
  }

  uint64_t operand() {
    if (take("n")) return n_;
    if (take("!")) return operand() == 0 ? 1 : 0;
    if (take("(")) {
      const uint64_t inner = choice();
      sound_ = take(")") && sound_;
      return inner;
    }
    uint64_t number = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), number);
    sound_ = sound_ && error == std::errc();
    rest_ = trim(rest_.substr(end - rest_.data()));
    return number;
  }

  std::string_view rest_;
  uint64_t n_;
  bool sound_ = true;
};

}  // namespace

std::optional<PluralForms> plural_forms(std::string_view formula) {
  constexpr size_t longest_formula = 1000;
  // Every language's rule repeats by the hundred.
  constexpr uint64_t last_tried = 110;
  const std::optional<uint64_t> singular =
      formula.size() > longest_formula ? std::nullopt : Formula(formula, 1).value();
  if (!singular) return std::nullopt;
  std::map<size_t, int> uses;
  for (uint64_t n = 2; n <= last_tried; ++n) ++uses[Formula(formula, n).value().value_or(0)];
  PluralForms forms{.singular = *singular, .singular_is_shared = uses.contains(*singular)};
  for (const auto& [form, count] : uses) {
    if (form != forms.singular && count > 1) forms.plurals.push_back(form);
  }
  if (forms.plurals.empty()) forms.plurals = {forms.singular};
  return forms;
}

PluralForms usual_plural_forms(size_t count) {
  if (count <= 1) return {.singular_is_shared = true, .plurals = {0}};
  // Six forms are those of Arabic and Welsh: zero, one, two, few, many and other.
  if (count == 6) return {.singular = 1, .plurals = {3, 4, 5}};
  PluralForms forms;
  for (size_t form = 1; form < count; ++form) forms.plurals.push_back(form);
  return forms;
}

}  // namespace heed
