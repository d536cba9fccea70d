#include "nn/attention/formula/formula_score.hpp"

#include <fmt/format.h>

#include "nn/attention/formula/parser.hpp"

namespace heed {

/// Works out terms on demand, each once. A term's value has a row for each member of its level: one row, or one for
/// each head, for each head of a query, for each head of a key, or for each pair.
class FormulaMechanism::Evaluation {
 public:
  /// Without an input, only the terms of the key can be worked out.
  Evaluation(Context& context, const FormulaMechanism& owner, Var keys, const AttentionInput* input)
      : c_(context),
        owner_(owner),
        keys_(std::move(keys)),
        input_(input),
        values_(context.list<Var>(owner.formula_.size())) {}

  void know(int term, Var value) { values_[term] = std::move(value); }

  /// Returns the term with a row for each member of `level`, which is its own level or one that includes it.
  Var at(int index, Level level) {
    const Term& term = owner_.formula_[index];
    if (term.op == Term::Op::number) return constant(c_, rows(level), term.width, static_cast<float>(term.number));
    if (!values_[index]) values_[index] = compute(term);
    return term.level == level ? values_[index] : gather(c_, values_[index], origins(term.level, level));
  }

 private:
  Var compute(const Term& term) {
    const auto in = [&](int input) { return at(term.inputs[input], term.level); };
    switch (term.op) {
      case Term::Op::add:
        return with_both(term, term.level, term.level, [&](const Var& a, const Var& b) { return add(c_, a, b); });
      case Term::Op::multiply:
        return with_both(term, term.level, term.level, [&](const Var& a, const Var& b) { return multiply(c_, a, b); });
      case Term::Op::combine:
        return with_both(term, term.level, term.level,
                         [&](const Var& a, const Var& b) { return combine(c_, term.combination, a, b); });
      case Term::Op::scale:
        return scale(c_, in(0), static_cast<float>(term.number));
      case Term::Op::apply:
        return apply(c_, term.activation, in(0));
      case Term::Op::spread:
        return multiply(c_, constant(c_, rows(term.level), term.width, 1), in(0));
      case Term::Op::sum:
        return sum_columns(c_, in(0));
      case Term::Op::concat: {
        List<Var> parts = c_.list<Var>();
        for (const int part : term.inputs) parts.push_back(at(part, term.level));
        return concat_cols(c_, parts);
      }
      case Term::Op::linear:
        return owner_.linears_[term.weights](c_, in(0));
      case Term::Op::project:
        return owner_.projects_[term.weights](c_, in(0));
      case Term::Op::pair_dot:
      case Term::Op::pair_product:
      case Term::Op::pair_additive:
        return with_both(term, Level::query, Level::key,
                         [&](const Var& q, const Var& k) { return paired(term, q, k); });
      default:
        return variable(term);
    }
  }

  /// The order is fixed, so that gradients add up alike with every compiler.
  template <typename Operation>
  Var with_both(const Term& term, Level first_level, Level second_level, const Operation& operation) {
    const Var first = at(term.inputs[0], first_level);
    return operation(first, at(term.inputs[1], second_level));
  }

  Var paired(const Term& term, const Var& q, const Var& k) {
    if (term.op == Term::Op::pair_dot) return pair_dot(c_, q, k, pairs());
    if (term.op == Term::Op::pair_product) return pair_product(c_, q, k, pairs());
    return pair_additive(c_, q, k, owner_.projects_[term.weights].vector(c_), pairs());
  }

  Var variable(const Term& term) {
    const auto column = [&](const auto& value_of) { return column_of(c_, rows(term.level), value_of); };
    if (term.op == Term::Op::k) return keys_;
    if (term.op == Term::Op::q) return input_->queries;
    if (term.op == Term::Op::param) return reshape(c_, c_[owner_.params_[term.weights]], 1);
    if (term.op == Term::Op::head) return column([](int head) { return head + 1; });
    const PairList& seen = pairs();
    if (term.op == Term::Op::n) return column([&](int row) { return seen.seen_by(row); });
    const List<PairPosition>& positions = input_->mask.pair_positions(c_);
    if (term.op == Term::Op::i) return column([&](int row) { return positions[seen.offsets[row]].query; });
    return column([&](int pair) { return positions[pair].key; });
  }

  const PairList& pairs() { return input_->mask.by_head(c_).pairs; }

  int rows(Level level) {
    if (level == Level::pair) return pairs().count();
    if (level == Level::key) return keys_.rows();
    if (level == Level::query) return input_->queries.rows();
    return level == Level::head ? owner_.heads_.query : 1;
  }

  /// Returns the row of the level `from` that each row of the level `to` belongs to.
  Indices origins(Level from, Level to) {
    if (from == Level::key) return pairs().keys;
    if (to == Level::pair && pair_queries_.count() == 0) pair_queries_ = pairs().queries(c_);
    if (from == Level::query) return pair_queries_;
    List<int> own = c_.list<int>(rows(to));
    const int count = rows(from);
    for (int row = 0; row < std::ssize(own); ++row) own[row] = (to == Level::pair ? pair_queries_[row] : row) % count;
    return c_.indices(std::move(own));
  }

  Context& c_;
  const FormulaMechanism& owner_;
  Var keys_;
  const AttentionInput* input_;
  List<Var> values_;
  Indices pair_queries_;
};

FormulaMechanism::FormulaMechanism(const ParameterScope& scope, const ScoreConfig& config)
    : formula_(parse_formula(config.attention.formula, config.heads, config.dim)), heads_(config.heads) {
  const auto name = [](const char* kind, const auto& so_far) { return fmt::format("{}{}", kind, so_far.size() + 1); };
  for (const float start : formula_.param_starts) {
    params_.push_back(scope.add(name("param", params_), 1, heads_.query, ParameterKind::vector, {.mean = start}));
  }
  for (const auto [in, out] : formula_.linear_shapes) {
    linears_.emplace_back(scope / name("linear", linears_), in, out, Bias::without);
  }
  for (const int width : formula_.project_widths) projects_.emplace_back(scope / name("project", projects_), width);

  // This walks back from the result, and stops at the terms of the key.
  std::vector<bool> needed(formula_.size());
  needed[formula_.result] = true;
  for (int index = formula_.result; index >= 0; --index) {
    const Term& term = formula_[index];
    if (!needed[index]) continue;
    if (term.level == Level::key) {
      cached_.push_back(index);
      continue;
    }
    if (term.level == Level::pair) pair_floats_ += term.width;
    for (const int input : term.inputs) needed[input] = true;
  }
}

Var FormulaMechanism::prepare(Context& context, const Var& keys) const {
  if (cached_.empty()) return constant(context, keys.rows(), 1, 0);
  Evaluation evaluation(context, *this, keys, nullptr);
  List<Var> parts = context.list<Var>();
  for (const int term : cached_) parts.push_back(evaluation.at(term, Level::key));
  return parts.size() == 1 ? parts[0] : concat_cols(context, parts);
}

AttentionOutput FormulaMechanism::attend(Context& context, const AttentionInput& input, const Readout& readout) const {
  Evaluation evaluation(context, *this, input.keys, &input);
  int col = 0;
  for (const int term : cached_) {
    evaluation.know(term, col_range(context, input.keys, col, formula_[term].width));
    col += formula_[term].width;
  }
  return readout(context, evaluation.at(formula_.result, Level::pair), input.values);
}

}  // namespace heed
