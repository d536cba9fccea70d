#include "nn/attention/formula/formula.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "base/error.hpp"

namespace heed {
namespace {

using Op = Term::Op;

double value_of(Activation function, double x) {
  switch (function) {
    case Activation::relu:
      return std::max(x, 0.0);
    case Activation::gelu:
      return x * (1 + std::erf(x / std::numbers::sqrt2)) / 2;
    case Activation::tanh:
      return std::tanh(x);
    case Activation::sigmoid:
      return 1 / (1 + std::exp(-x));
    case Activation::exp:
      return std::exp(x);
    case Activation::log:
      return std::log(x);
    case Activation::sqrt:
      return std::sqrt(x);
    case Activation::abs:
      return std::abs(x);
    default:
      expect(function == Activation::reciprocal, "each function of a formula can be applied to a number");
      return 1 / x;
  }
}

double value_of(Combination function, double a, double b) {
  if (function == Combination::power) return std::pow(a, b);
  return function == Combination::minimum ? std::min(a, b) : std::max(a, b);
}

}  // namespace

std::optional<double> Formula::known(int term) const {
  return terms_[term].op == Op::number && terms_[term].width == 1 ? std::optional(terms_[term].number) : std::nullopt;
}

int Formula::leaf(Term term) {
  terms_.push_back(std::move(term));
  return size() - 1;
}

Level Formula::level_of(std::span<const int> terms) const {
  const auto has = [&](Level level) {
    return std::ranges::any_of(terms, [&](int term) { return terms_[term].level == level; });
  };
  if (has(Level::key) && (has(Level::query) || (has(Level::head) && heads_share_keys_))) return Level::pair;
  Level highest = Level::constant;
  for (const int term : terms) highest = std::max(highest, terms_[term].level);
  return highest;
}

int Formula::push(Term term) {
  term.level = level_of(term.inputs);
  return leaf(std::move(term));
}

std::optional<Formula::Parts> Formula::sides(int term, Op op) const {
  const Term& whole = terms_[term];
  if (whole.op != op || whole.level != Level::pair) return {};
  for (const Parts parts : {Parts{whole.inputs[0], whole.inputs[1]}, Parts{whole.inputs[1], whole.inputs[0]}}) {
    if (terms_[parts.query].level <= Level::query && terms_[parts.key].level == Level::key) return parts;
  }
  return {};
}

std::optional<Formula::Parts> Formula::parts_of(int term) {
  const Level level = terms_[term].level;
  if (level == Level::pair) return sides(term, Op::add);
  const int zeros = number(0, terms_[term].width);
  return level == Level::key ? Parts{zeros, term} : Parts{term, zeros};
}

int Formula::push_distributed(Term term) {
  const std::optional<Parts> parts = sides(term.inputs[0], Op::add);
  if (!parts) return push(std::move(term));
  const auto of = [&](int part) {
    term.inputs = {part};
    return push(term);
  };
  return push({Op::add, {of(parts->query), of(parts->key)}, term.width});
}

int Formula::spread(int x, int width) {
  if (terms_[x].width == width) return x;
  const std::optional<double> value = known(x);
  return value ? number(*value, width) : push_distributed({Op::spread, {x}, width});
}

int Formula::add(int a, int b) {
  if (const auto x = known(a), y = known(b); x && y) return number(*x + *y);
  const int width = std::max(terms_[a].width, terms_[b].width);
  a = spread(a, width);
  b = spread(b, width);
  const auto plus = [&](int x, int y) {
    const auto is_zero = [&](int term) { return terms_[term].op == Op::number && terms_[term].number == 0; };
    if (is_zero(x) || is_zero(y)) return is_zero(x) ? y : x;
    return push({Op::add, {x, y}, width});
  };
  if (level_of(std::array{a, b}) != Level::pair) return plus(a, b);
  const std::optional<Parts> first = parts_of(a);
  const std::optional<Parts> second = parts_of(b);
  if (!first || !second) return plus(a, b);
  const int query = plus(first->query, second->query);
  return plus(query, plus(first->key, second->key));
}

int Formula::scale(int x, double factor) {
  if (const auto value = known(x)) return number(*value * factor);
  return push_distributed({.op = Op::scale, .inputs = {x}, .width = terms_[x].width, .number = factor});
}

int Formula::multiply(int a, int b) {
  if (const auto factor = known(a)) return scale(b, *factor);
  if (const auto factor = known(b)) return scale(a, *factor);
  if (terms_[a].width < terms_[b].width) std::swap(a, b);
  const int product = push({Op::multiply, {a, b}, terms_[a].width});
  const std::optional<Parts> parts = terms_[b].width > 1 ? sides(product, Op::multiply) : std::nullopt;
  return parts ? push({Op::pair_product, {parts->query, parts->key}, terms_[a].width}) : product;
}

int Formula::apply(Activation function, int x) {
  if (const auto value = known(x)) return number(value_of(function, *value));
  return push({.op = Op::apply, .inputs = {x}, .width = terms_[x].width, .activation = function});
}

int Formula::combine(Combination function, int a, int b) {
  if (const auto x = known(a), y = known(b); x && y) return number(value_of(function, *x, *y));
  if (function == Combination::power && known(b) == 2) return multiply(a, a);
  const int width = std::max(terms_[a].width, terms_[b].width);
  return push(
      {.op = Op::combine, .inputs = {spread(a, width), spread(b, width)}, .width = width, .combination = function});
}

int Formula::sum(int x) {
  if (terms_[x].width == 1) return x;
  if (terms_[x].op == Op::pair_product) return push({Op::pair_dot, terms_[x].inputs});
  return push_distributed({Op::sum, {x}});
}

// concat(q, k) is concat(q, 0) + concat(0, k), so a linear() of it needs no product for each pair.
int Formula::concat(std::span<const int> parts) {
  Term whole{Op::concat, {parts.begin(), parts.end()}, /*width=*/0};
  for (const int part : parts) whole.width += terms_[part].width;
  if (level_of(parts) != Level::pair) return push(whole);
  Term of_query = whole;
  Term of_key = whole;
  for (size_t index = 0; index < parts.size(); ++index) {
    const std::optional<Parts> split = parts_of(parts[index]);
    if (!split) return push(whole);
    of_query.inputs[index] = split->query;
    of_key.inputs[index] = split->key;
  }
  return push({Op::add, {push(of_query), push(of_key)}, whole.width});
}

int Formula::linear(int x, int weights) {
  return push_distributed({.op = Op::linear, .inputs = {x}, .width = linear_shapes[weights].out, .weights = weights});
}

int Formula::project(int x, int weights) {
  if (terms_[x].op == Op::apply && terms_[x].activation == Activation::tanh) {
    if (const std::optional<Parts> parts = sides(terms_[x].inputs[0], Op::add)) {
      return push({.op = Op::pair_additive, .inputs = {parts->query, parts->key}, .weights = weights});
    }
  }
  return push_distributed({.op = Op::project, .inputs = {x}, .weights = weights});
}

}  // namespace heed
