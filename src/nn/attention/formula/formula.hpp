#pragma once

#include <optional>
#include <span>
#include <vector>

#include "tensor/kinds.hpp"

namespace heed {

/// Says what a term of a formula varies with. It is computed once for each of those.
enum class Level { constant, head, query, key, pair };

/// A term is one step of a formula. Its value has `width` numbers, and its inputs are earlier terms.
struct Term {
  enum class Op {
    // These have no inputs.
    number,
    q,
    k,
    i,
    j,
    n,
    head,
    param,
    // These work element by element, except that spread repeats one number.
    add,
    scale,
    multiply,
    apply,
    combine,
    spread,
    // These work on whole vectors.
    sum,
    concat,
    linear,
    project,
    // These take a part of the query and a part of the key, and are the operations of the same names.
    pair_dot,
    pair_product,
    pair_additive,
  };

  Op op;
  std::vector<int> inputs;
  int width = 1;
  Level level = Level::constant;
  /// This is a number's value, or the factor of a scale.
  double number = 0;
  /// This counts among the formula's params, linears or projects.
  int weights = 0;
  Activation activation = Activation::identity;
  Combination combination = Combination::power;
};

/// Holds a score's formula as a list of terms. Each call that adds a term returns its index. It also moves work from
/// the pairs to the tokens where it can, since a sentence of n tokens has n^2 pairs. Two terms that meet element by
/// element must have one width, unless one of them is a single number.
class Formula {
 public:
  struct MatrixShape {
    int in;
    int out;
  };

  /// If heads share their keys, a key's row does not tell which head reads it.
  explicit Formula(bool heads_share_keys) : heads_share_keys_(heads_share_keys) {}

  const Term& operator[](int term) const { return terms_[term]; }
  int size() const { return static_cast<int>(terms_.size()); }
  /// Returns the term's value, if it is one number that is known already.
  std::optional<double> known(int term) const;

  int leaf(Term term);
  int number(double value, int width = 1) { return leaf({.op = Term::Op::number, .width = width, .number = value}); }
  int add(int a, int b);
  int scale(int x, double factor);
  int multiply(int a, int b);
  int apply(Activation function, int x);
  int combine(Combination function, int a, int b);
  int sum(int x);
  int concat(std::span<const int> parts);
  int linear(int x, int weights);
  int project(int x, int weights);

  /// These describe the learned parts, in the order in which they are written.
  std::vector<float> param_starts;
  std::vector<MatrixShape> linear_shapes;
  std::vector<int> project_widths;
  /// This term is the score.
  int result = 0;

 private:
  /// A term may be the sum of a part that needs no key, and a part that needs no query.
  struct Parts {
    int query;
    int key;
  };

  /// Adds the term as it is, at the level that its inputs give it.
  int push(Term term);
  Level level_of(std::span<const int> terms) const;
  int spread(int x, int width);
  /// Returns the two inputs of a pair's term of the kind `op`, if they are such parts.
  std::optional<Parts> sides(int term, Term::Op op) const;
  std::optional<Parts> parts_of(int term);
  /// Adds a term that is linear in its one input, by f(a + b) = f(a) + f(b) if the input has parts.
  int push_distributed(Term term);

  bool heads_share_keys_;
  std::vector<Term> terms_;
};

}  // namespace heed
