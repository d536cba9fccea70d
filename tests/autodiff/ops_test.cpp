#include <array>

#include "autodiff/ops/attention.hpp"
#include "autodiff/ops/cells.hpp"
#include "autodiff/ops/general.hpp"
#include "autodiff/ops/layers.hpp"
#include "support/random_weights.hpp"
#include "tensor/host_view.hpp"

namespace heed::testing {
namespace {

/// Inputs of a few shapes, and the parameters of a layer from 6 columns to 6.
struct Inputs {
  ParameterTable table;
  std::array<Parameter, 4> variables{add("x", 5, 6), add("y", 5, 6), add("z", 5, 6), add("row", 1, 6)};
  Parameter weight = table.add("weight", 6, 6, ParameterKind::matrix, {.spread = 0.4F});
  Parameter bias = add("bias", 1, 6);
  Parameter gain = add("gain", 1, 6);

  Parameter add(const char* name, int rows, int cols) {
    return table.add(name, rows, cols, ParameterKind::vector, {.spread = 0.7F});
  }
};
const Inputs inputs;

struct Operands {
  Var x, y, z, row;
};
using In = const Operands&;

constexpr std::array picks{4, 0, -1, 4, 2};
constexpr std::array sequence_offsets{0, 2, 5};
constexpr std::array other_offsets{0, 4, 5};
constexpr std::array pair_offsets{0, 1, 4, 6, 7, 10};
constexpr std::array pair_keys{2, 0, 4, 1, 4, 3, 2, 0, 1, 2};

/// The tests' device shares the host's memory, so these lists need no context.
Indices fixed(std::span<const int> values) { return {IndexView(values), nullptr}; }
const PairList pairs{fixed(pair_offsets), fixed(pair_keys)};
const Indices row_keys = fixed(picks);
constexpr Dropout some_dropout{0.3F, 1};

Var layer(Context& c, const Var& x, Activation function = Activation::identity) {
  return linear(c, x, inputs.weight, inputs.bias, function);
}

SumAndNorm norm(Context& c, const Var& residual, const Var& branch, const Dropout& where = some_dropout) {
  return residual_norm(c, residual, branch, where, row_keys, {inputs.gain, inputs.bias, 1e-5F});
}

Var positive(Context& c, const Var& x) { return apply(c, Activation::exp, x); }

Var attend(Context& c, const Var& q, const Var& k, const Var& v, const SequenceMask& sequences) {
  return dot_attention(c, q, k, v, 2, 0.7F, sequences);
}

SequenceMask own(bool causal, int radius) { return {fixed(sequence_offsets), fixed(sequence_offsets), causal, radius}; }

CellState two_lstm_steps(Context& c, In v) {
  const Var gates = concat_cols(c, {v.x, v.y, v.z, v.x});
  const CellState first = lstm(c, gates, multiply(c, gates, gates), {v.y, v.z});
  return lstm(c, gates, concat_cols(c, {first.output, v.x, first.output, v.y}), first);
}

/// The rows grow fewer from step to step, as sentences end.
Var loop(Context& c, const Var& start) {
  const TimeLoop marker(c);
  std::vector<Var> steps{start};
  for (const int rows : {start.rows(), 4, 1})
    steps.push_back(layer(c, row_range(c, steps.back(), 0, rows), Activation::tanh));
  return concat_rows(c, steps);
}

Var many_rows(Context& c, const Var& x) {
  List<int> rows = c.list<int>(300);
  for (int i = 0; i < 300; ++i) rows[i] = i % x.rows();
  return gather(c, x, c.indices(std::move(rows)));
}

struct Op {
  const char* name;
  Var (*run)(Context&, In);
};

const std::vector<Op> ops{
    {"axpby", [](Context& c, In v) { return axpby(c, 2, v.x, -3, v.y); }},
    {"axpby_with_a_row", [](Context& c, In v) { return axpby(c, 2, v.x, -3, v.row); }},
    {"axpby_with_itself", [](Context& c, In v) { return axpby(c, 2, v.x, -3, v.x); }},
    {"add_and_subtract", [](Context& c, In v) { return subtract(c, add(c, v.x, v.y), scale(c, v.y, 3)); }},
    {"multiply", [](Context& c, In v) { return multiply(c, v.x, v.y); }},
    {"multiply_by_itself", [](Context& c, In v) { return multiply(c, v.x, v.x); }},
    {"multiply_by_a_column", [](Context& c, In v) { return multiply(c, v.x, col_range(c, v.x, 2, 1)); }},
    {"identity", [](Context& c, In v) { return apply(c, Activation::identity, v.x); }},
    {"relu", [](Context& c, In v) { return apply(c, Activation::relu, v.x); }},
    {"gelu", [](Context& c, In v) { return apply(c, Activation::gelu, v.x); }},
    {"swish", [](Context& c, In v) { return apply(c, Activation::swish, v.x); }},
    {"tanh", [](Context& c, In v) { return apply(c, Activation::tanh, v.x); }},
    {"sigmoid", [](Context& c, In v) { return apply(c, Activation::sigmoid, v.x); }},
    {"exp", [](Context& c, In v) { return apply(c, Activation::exp, v.x); }},
    {"log", [](Context& c, In v) { return apply(c, Activation::log, positive(c, v.x)); }},
    {"sqrt", [](Context& c, In v) { return apply(c, Activation::sqrt, positive(c, v.x)); }},
    {"abs", [](Context& c, In v) { return apply(c, Activation::abs, v.x); }},
    {"elu_plus_one", [](Context& c, In v) { return apply(c, Activation::elu_plus_one, v.x); }},
    {"divide", [](Context& c, In v) { return divide(c, v.x, positive(c, v.y)); }},
    {"power", [](Context& c, In v) { return combine(c, Combination::power, positive(c, v.x), v.y); }},
    {"minimum", [](Context& c, In v) { return combine(c, Combination::minimum, v.x, v.y); }},
    {"maximum", [](Context& c, In v) { return combine(c, Combination::maximum, v.x, v.y); }},
    {"maximum_with_itself", [](Context& c, In v) { return combine(c, Combination::maximum, v.x, v.x); }},
    {"unit_rows", [](Context& c, In v) { return unit_rows(c, v.x); }},
    {"sums_before", [](Context& c, In v) { return sums_before(c, v.x, fixed(other_offsets)); }},
    {"rotate", [](Context& c, In v) { return rotate(c, v.x, c.filled(5, 2, 0.6F)); }},
    {"sum_columns", [](Context& c, In v) { return sum_columns(c, v.x); }},
    {"row_dot", [](Context& c, In v) { return row_dot(c, v.x, v.row); }},
    {"gather", [](Context& c, In v) { return gather(c, v.x, fixed(picks)); }},
    {"concat_rows",
     [](Context& c, In v) {
       return concat_rows(c, std::array{v.x, v.row, v.x});
     }},
    {"concat_cols",
     [](Context& c, In v) {
       return concat_cols(c, {v.x, col_range(c, v.y, 1, 2), v.x});
     }},
    {"ranges_that_overlap",
     [](Context& c, In v) { return multiply(c, row_range(c, v.x, 0, 3), row_range(c, v.x, 2, 3)); }},
    {"a_range_of_a_range", [](Context& c, In v) { return col_range(c, row_range(c, v.x, 1, 3), 2, 3); }},
    {"a_range_and_its_whole", [](Context& c, In v) { return add(c, scale(c, v.x, 2), row_range(c, v.x, 3, 1)); }},
    {"reshape", [](Context& c, In v) { return row_range(c, reshape(c, v.x, 3), 3, 4); }},
    {"reshape_of_rows", [](Context& c, In v) { return reshape(c, row_range(c, v.x, 1, 2), 4); }},
    {"reshape_of_columns", [](Context& c, In v) { return reshape(c, col_range(c, v.x, 1, 4), 2); }},
    {"reshape_within_a_row", [](Context& c, In v) { return reshape(c, col_range(c, v.row, 1, 4), 2); }},
    {"linear", [](Context& c, In v) { return layer(c, layer(c, v.x)); }},
    {"linear_without_bias", [](Context& c, In v) { return linear(c, v.x, inputs.weight, {}); }},
    {"linear_of_a_range",
     [](Context& c, In v) {
       return layer(c, col_range(c, concat_cols(c, {v.x, v.y}), 3, 6));
     }},
    {"linear_relu", [](Context& c, In v) { return layer(c, v.x, Activation::relu); }},
    {"linear_gelu", [](Context& c, In v) { return layer(c, v.x, Activation::gelu); }},
    {"linear_swish", [](Context& c, In v) { return layer(c, v.x, Activation::swish); }},
    {"linear_in_a_loop", [](Context& c, In v) { return loop(c, v.x); }},
    {"linear_in_and_around_a_loop", [](Context& c, In v) { return layer(c, loop(c, layer(c, v.x))); }},
    {"linear_in_a_loop_of_many_rows", [](Context& c, In v) { return loop(c, many_rows(c, v.x)); }},
    {"embed_tied", [](Context& c, In /*v*/) { return layer(c, embed(c, inputs.weight, fixed(picks))); }},
    {"dropout", [](Context& c, In v) { return dropout(c, v.x, some_dropout, row_keys); }},
    {"norm", [](Context& c, In v) { return norm(c, {}, v.x, {}).normed; }},
    {"rms_norm",
     [](Context& c, In v) {
       return residual_norm(c, v.y, v.x, some_dropout, row_keys, {inputs.gain, {}, 1e-5F}).normed;
     }},
    {"norm_with_dropout", [](Context& c, In v) { return norm(c, v.y, v.x).normed; }},
    {"norm_of_itself", [](Context& c, In v) { return norm(c, v.x, v.x).normed; }},
    {"norm_sum_alone", [](Context& c, In v) { return norm(c, v.y, v.x).sum; }},
    {"norm_and_sum",
     [](Context& c, In v) {
       const SumAndNorm first = norm(c, v.y, v.x);
       return norm(c, first.sum, layer(c, first.normed)).normed;
     }},
    {"gru",
     [](Context& c, In v) {
       return gru(c, concat_cols(c, {v.x, v.y, v.z}), concat_cols(c, {v.y, v.z, v.x}), {v.z}).output;
     }},
    {"lstm_output", [](Context& c, In v) { return two_lstm_steps(c, v).output; }},
    {"lstm_memory", [](Context& c, In v) { return two_lstm_steps(c, v).memory; }},
    {"attention_across",
     [](Context& c, In v) {
       return attend(c, v.x, v.y, v.z, {fixed(sequence_offsets), fixed(other_offsets)});
     }},
    {"attention_causal", [](Context& c, In v) { return attend(c, v.x, v.y, v.z, own(true, 0)); }},
    {"attention_to_itself", [](Context& c, In v) { return attend(c, v.x, v.x, v.x, own(false, 1)); }},
    {"attention_with_shared_keys",
     [](Context& c, In v) { return attend(c, v.x, col_range(c, v.y, 0, 3), col_range(c, v.y, 3, 3), own(true, 0)); }},
    {"pair_dot", [](Context& c, In v) { return pair_dot(c, v.x, v.y, pairs); }},
    {"pair_dot_with_itself", [](Context& c, In v) { return pair_dot(c, v.x, v.x, pairs); }},
    {"pair_product", [](Context& c, In v) { return pair_product(c, v.x, v.y, pairs); }},
    {"pair_product_with_itself", [](Context& c, In v) { return pair_product(c, v.x, v.x, pairs); }},
    {"pair_additive", [](Context& c, In v) { return pair_additive(c, v.x, v.y, v.row, pairs); }},
    {"pair_softmax", [](Context& c, In v) { return pair_softmax(c, pair_dot(c, v.x, v.y, pairs), pairs); }},
    {"sparsemax",
     [](Context& c, In v) { return pair_entmax(c, Entmax::sparsemax, pair_dot(c, v.x, v.y, pairs), pairs); }},
    {"entmax15",
     [](Context& c, In v) { return pair_entmax(c, Entmax::entmax15, pair_dot(c, v.x, v.y, pairs), pairs); }},
    {"pair_spread", [](Context& c, In v) { return pair_spread(c, pair_dot(c, v.x, v.y, pairs), v.x, pairs, 5); }},
    {"pair_read", [](Context& c, In v) { return pair_read(c, pair_dot(c, v.x, v.y, pairs), v.y, pairs); }},
    // A score may well be one column of a wider matrix.
    {"pair_softmax_of_a_column",
     [](Context& c, In v) { return pair_softmax(c, col_range(c, pair_product(c, v.x, v.y, pairs), 2, 1), pairs); }},
    {"pair_read_by_a_column",
     [](Context& c, In v) { return pair_read(c, col_range(c, pair_product(c, v.x, v.y, pairs), 2, 1), v.z, pairs); }},
};

class EachOp : public ::testing::TestWithParam<Op> {};
INSTANTIATE_TEST_SUITE_P(, EachOp, ::testing::ValuesIn(ops), [](const auto& each) { return each.param.name; });

TEST_P(EachOp, HasTheGradientOfItsDifferences) {
  RandomWeights weights(inputs.table);
  Context& context = weights.context;
  context.dropout_key = 7;
  // A parameter's gradient has its memory from the start, and an earlier op's result may take over another's.
  for (const bool as_results : {false, true}) {
    const auto run = [&] {
      const auto operand = [&](int i) {
        return as_results ? scale(context, context[inputs.variables[i]], 1) : context[inputs.variables[i]];
      };
      return GetParam().run(context, {operand(0), operand(1), operand(2), operand(3)});
    };
    weights.bind();
    const Matrix out = run().value;
    Random random(2);
    const Matrix d_out = random_matrix(random, out.rows, out.cols);
    const auto forward = [&] {
      const Var recorded = run();
      EXPECT_TRUE(close(recorded.value, out));
      weights.pass_back(recorded, d_out / 2);
    };
    const auto loss = [&] {
      weights.bind();
      return (run().value * d_out).sum();
    };
    // Two passes, which must add up.
    weights.expect_gradients(weights.gradients(forward, 2), loss, in_float);
  }
}

TEST(OutputLoss, HasTheValueAndGradientOfItsFormula) {
  RandomWeights weights(inputs.table);
  Context& c = weights.context;
  const std::array targets{5, 0, 3, 3, 1};
  const auto run = [&] {
    return weights.total_of([&](const View& total) {
      output_loss(c, embed(c, inputs.weight, fixed(picks)), c[inputs.weight], c[inputs.bias], fixed(targets), 0.1F,
                  total);
    });
  };
  const auto loss = [&] {
    const Matrix& tied = weights.named["weight"];
    return plain::cross_entropy(matmul(tied.rows_at(picks), tied.t()) + weights.named["bias"], targets, 0.1);
  };
  EXPECT_TRUE(close(run(), loss()));
  weights.expect_gradients(weights.gradients([&] { EXPECT_TRUE(close(run(), loss())); }), loss);
}

TEST(Dropout, NeedsAKeyAndDiffersByKeyAndSite) {
  RandomWeights weights(inputs.table);
  Context& c = weights.context;
  const Var& x = c[inputs.variables[0]];
  const auto dropped = [&](std::optional<uint64_t> key, uint64_t site) {
    c.dropout_key = key;
    return Matrix(dropout(c, x, {0.5F, site}, row_keys).value);
  };
  EXPECT_TRUE(close(dropped({}, 1), x.value, 0));
  EXPECT_TRUE(close(dropped(1, 1), dropped(1, 1), 0));
  EXPECT_FALSE(close(dropped(1, 1), dropped(2, 1)));
  EXPECT_FALSE(close(dropped(1, 1), dropped(1, 2)));
}

TEST(TimeLoop, SeesWeightsThatChangedBetweenPasses) {
  RandomWeights weights(inputs.table);
  Context& c = weights.context;
  const DeviceBuffer gradients(c.backend(), inputs.table.flat_size());
  c.bind(inputs.table, weights.flat(), &gradients);
  const auto pass = [&] {
    Matrix out = loop(c, c[inputs.variables[0]]).value;
    c.backward();
    return out;
  };
  const Matrix before = pass();
  weights.named["weight"] = 2 * weights.named["weight"];
  weights.flat();
  const Matrix after = pass();
  weights.bind();
  EXPECT_FALSE(close(after, before));
  EXPECT_TRUE(close(after, pass()));
}

}  // namespace
}  // namespace heed::testing
