#include <fmt/format.h>
#include <gmock/gmock.h>

#include "nn/attention/formula/parser.hpp"
#include "nn/attention_layer.hpp"
#include "support/refusal.hpp"

namespace heed::testing {
namespace {

using ::testing::EndsWith;
using ::testing::HasSubstr;

/// Holds a formula's text, and what it means for one query, with a row for each key.
struct Expression {
  using Meaning = std::function<Matrix(const plain::Scope&, const Matrix& q, const Matrix& k, const plain::Query&)>;
  std::string text;
  Meaning meaning;
};

/// Writes random formulas of every operation. Their meaning knows nothing of how the engine rearranges them.
class FormulaWriter {
 public:
  FormulaWriter(uint64_t seed, int d) : random_(seed), d_(d) {}

  /// The result has this width, which is 1, d or 2 d.
  Expression write(int width, int depth) {
    if (width > d_) return joined("concat({}, {})", d_, d_, depth, [](M a, M b) { return beside(a, b); });
    if (depth == 0) return width == 1 ? number() : vector();
    const auto binary = [&](const char* pattern, const auto& operation) {
      const uint64_t spread = random_.below(4);
      return joined(pattern, spread == 0 ? 1 : width, spread == 1 ? 1 : width, depth, operation);
    };
    switch (random_.below(12)) {
      case 0:
      case 1:
        return binary("({} + {})", std::plus());
      case 2:
        return binary("({} - {})", std::minus());
      case 3:
        return binary("({} * {})", std::multiplies());
      case 4:
        return binary("({} / (1 + {}^2))", [](M a, M b) { return a / (1 + b * b); });
      case 5:
        return random_.below(2) == 0 ? binary("min({}, {})", [](M a, M b) { return a - relu(a - b); })
                                     : binary("max({}, {})", [](M a, M b) { return a + relu(b - a); });
      case 6:
        return binary("((1 + abs({}))^tanh({}))",
                      [](M a, M b) { return plain::exp(log_above_one(a) * plain::tanh(b)); });
      case 7:
      case 8:
        return element_wise(width, depth);
      default:
        return width == 1 ? reduced(depth) : learned("linear", any_width(), depth);
    }
  }

 private:
  using M = const Matrix&;
  using Place = const plain::Query&;

  static Matrix relu(M x) { return plain::activation(Activation::relu, x); }
  static Matrix log_above_one(M x) {
    return x.map([](double value) { return std::log(1 + std::abs(value)); });
  }
  int any_width() { return std::array{1, d_, d_, 2 * d_}[random_.below(4)]; }

  static Expression leaf(const std::string& text, const std::function<double(const plain::Scope&, Place, int j)>& at) {
    return {text, [=](const plain::Scope& w, M /*q*/, M k, Place query) {
              return Matrix(k.rows, 1, [&](int j, int /*col*/) { return at(w, query, j); });
            }};
  }

  Expression number() {
    const uint64_t kind = random_.below(7);
    if (kind == 0) return leaf("(i / 3)", [](const auto&, Place query, int) { return query.position / 3.0; });
    if (kind == 1) return leaf("(j / n)", [](const auto&, Place query, int j) { return j / query.seen; });
    if (kind == 2)
      return leaf("(head / heads)", [](const auto&, Place query, int) { return (query.head + 1.0) / query.heads; });
    if (kind == 3) return leaf("(1.5 / d)", [d = d_](const auto&, Place, int) { return 1.5 / d; });
    if (kind == 4) return reduced(1);
    const std::string name = fmt::format("param{}", ++written_["param"]);
    return leaf("param(0.5)", [=](const plain::Scope& w, Place query, int) { return w[name](0, query.head); });
  }

  Expression vector() {
    if (random_.below(2) == 0) return {"k", [](const auto&, M /*q*/, M k, Place) { return k; }};
    return {"q", [](const auto&, M q, M k, Place) { return q + 0 * k; }};
  }

  Expression joined(const char* pattern, int first_width, int second_width, int depth,
                    const std::function<Matrix(M, M)>& operation) {
    const Expression a = write(first_width, std::max(depth - 1, 0));
    const Expression b = write(second_width, std::max(depth - 1, 0));
    return {fmt::format(fmt::runtime(pattern), a.text, b.text), [=](const plain::Scope& w, M q, M k, Place query) {
              return operation(a.meaning(w, q, k, query), b.meaning(w, q, k, query));
            }};
  }

  Expression wrapped(const std::string& pattern, int width, int depth,
                     const std::function<Matrix(const plain::Scope&, M)>& operation) {
    const Expression x = write(width, depth - 1);
    return {fmt::format(fmt::runtime(pattern), x.text),
            [=](const plain::Scope& w, M q, M k, Place query) { return operation(w, x.meaning(w, q, k, query)); }};
  }

  Expression element_wise(int width, int depth) {
    static const std::vector<std::pair<const char*, Matrix (*)(M)>> functions{
        {"tanh({})", plain::tanh},
        {"sigmoid({})", plain::sigmoid},
        {"relu({})", relu},
        {"log(1 + abs({}))", log_above_one},
        {"(-{})", [](M x) { return 0 - x; }},
        {"gelu({})", [](M x) { return plain::activation(Activation::gelu, x); }},
        {"exp(tanh({}))", [](M x) { return plain::exp(plain::tanh(x)); }},
        {"sqrt(1 + {}^2)", [](M x) { return plain::sqrt(1 + x * x); }},
        {"(tanh({})^3)", [](M x) { return plain::tanh(x) * plain::tanh(x) * plain::tanh(x); }}};
    const auto& chosen = functions[random_.below(functions.size())];
    return wrapped(chosen.first, width, depth, [function = chosen.second](const auto&, M x) { return function(x); });
  }

  Expression learned(const std::string& kind, int width, int depth, bool after_tanh = false) {
    const std::string name = fmt::format("{}{}.{}", kind, ++written_[kind], kind == "linear" ? "weight" : "v");
    return wrapped(kind + (after_tanh ? "(tanh({}))" : "({})"), width, depth,
                   [=](const plain::Scope& w, M x) { return matmul(after_tanh ? plain::tanh(x) : x, w[name].t()); });
  }

  Expression reduced(int depth) {
    const uint64_t kind = random_.below(5);
    const int width = std::max(any_width(), d_);
    if (kind == 0) return joined("dot({}, {})", width, width, depth, [](M a, M b) { return (a * b).row_sums(); });
    if (kind == 1) return wrapped("sum({})", width, depth, [](const auto&, M x) { return x.row_sums(); });
    if (kind == 2)
      return wrapped("norm({} + 1)", width, depth,
                     [](const auto&, M x) { return plain::sqrt(((x + 1) * (x + 1)).row_sums()); });
    return learned("project", width, depth, kind == 3);
  }

  Random random_;
  int d_;
  std::map<std::string, int> written_;
};

TEST(RandomFormulas, HaveTheValueAndTheGradientThatTheyAreWrittenWith) {
  for (int seed = 0; seed < 300; ++seed) {
    const Heads heads = std::array{Heads{1, 1}, Heads{3, 3}, Heads{4, 2}}[seed % 3];
    FormulaWriter writer(seed, dim / heads.query);
    const Expression formula = writer.write(1, 2 + seed % 4 / 2);
    // The dot product gives every weight a gradient that stands out from rounding.
    const std::string text = "dot(q, k) / d + " + formula.text;
    SCOPED_TRACE(text);
    plain::layer_formulas().placed_scores[text] = [=](const auto& w, const Matrix& q, const Matrix& k,
                                                      const auto& query) {
      return (q * k).row_sums() / q.cols + formula.meaning(w, q, k, query);
    };
    Layer({{.score = "formula", .normalizer = "sigmoid", .formula = text}, WindowType::monotonic, 3}, heads, 5)
        .expect_formula();
  }
}

Formula parsed(std::string_view text) { return parse_formula(text, {4, 4}, 16); }

TEST(Formulas, BindAsArithmeticDoes) {
  const std::map<std::string_view, double> values{{"1 + 2 * 3", 7},
                                                  {"(1 + 2) * 3", 9},
                                                  {"8 / 4 / 2", 1},
                                                  {"8 - 4 - 2", 2},
                                                  {"-2^2", -4},
                                                  {"2^3^2", 512},
                                                  {"2^-1", 0.5},
                                                  {"2 * -+3", -6},
                                                  {" .5e1\n+\t1.", 6},
                                                  {"sqrt(d) + heads", 8},
                                                  {"(-2)^3", -8},
                                                  {"min(1, 2)", 1},
                                                  {"max(1, 2)", 2},
                                                  {"dot(2, 3) + norm(-2)", 8},
                                                  {"log(exp(2))", 2},
                                                  {"relu(-1) + abs(-3)", 3},
                                                  {"tanh(0) + sigmoid(0) + gelu(0)", 0.5}};
  for (const auto& [text, value] : values) {
    const Formula formula = parsed(text);
    EXPECT_DOUBLE_EQ(formula.known(formula.result).value_or(NAN), value) << text;
  }
}

TEST(Formulas, KeepNoVectorForAPairWhereTheTokensCanDoTheWork) {
  const auto floats = [](const char* text) {
    return score_traits({.score = "formula", .formula = text}, {}, 64).pair_floats;
  };
  for (const char* text :
       {"dot(q, linear(k))", "sum(param(1) * k * tanh(q))", "project(tanh(linear(q) + linear(k) + 1))",
        "project(tanh(linear(concat(q, k, i))))", "project(tanh(2 * linear(linear(k - q), 7)))"}) {
    EXPECT_EQ(floats(text), 1) << text;
  }
  EXPECT_GT(floats("project(tanh(q * k))"), 16);
}

struct Mistake {
  std::string text;
  const char* marks;
  const char* reason;
};

TEST(Formulas, AreRefusedWithAMarkUnderTheMistake) {
  // clang-format off
  const std::vector<Mistake> mistakes{
      {"project(tanhh(q + k))",
       "        ^^^^^", "no function `tanhh`"},
      {"dot(q, h)",
       "       ^", "k (the key)"},
      {"dot(q, k) / sqrt(d",
       "                ^", "never closed"},
      {"dot(q, k))",
       "         ^", "closes nothing"},
      {"dot(q, k) +",
       "           ^", "is missing here"},
      {"dot(q,)",
       "      ^", "is missing here"},
      {"2 dot(q, k)",
       "  ^", "operator such as *"},
      {"dot(q, k) ** 2",
       "          ^^", "a ^ b"},
      {"q . k",
       "  ^", "dot(q, k)"},
      {"0,5 * dot(q, k)",
       " ^", "0.5"},
      {"dot(q, k) − 1",
       "          ^", "plain ASCII"},
      {"dot(q, k) < 1",
       "          ^", "cannot have this character"},
      {"-|i - j|",
       " ^", "abs(x)"},
      {"q * k",
       "^^^^^", "vector of 16"},
      {"1 + dot(q)",
       "    ^^^^^^", "too few"},
      {"tanh(i, j)",
       "^^^^^^^^^^", "too many"},
      {"tanh",
       "^^^^", "tanh(x)"},
      {"sum(q + linear(k, 5))",
       "    ^^^^^^^^^^^^^^^^", "16 numbers cannot meet one of 5"},
      {"sum(linear(q, 2.5))",
       "              ^^^", "whole number"},
      {"sum(linear(q, n))",
       "              ^", "whole number"},
      {"param(i)",
       "      ^", "fixed number"},
      {"j / (d - 16)",
       "    ^^^^^^^^", "divides by zero"},
      {"j * log(0)",
       "    ^^^^^^", "finite"},
      {"j * 1e39",
       "    ^^^^", "finite"},
      {"j + 1e999",
       "    ^^^^^", "no number"},
      {std::string(33, '(') + "j",
       "                                 ^", "nested 32 deep"}};
  // clang-format on
  for (const Mistake& mistake : mistakes) {
    const std::string message = refusal([&] { parsed(mistake.text); });
    EXPECT_THAT(message, HasSubstr(mistake.reason));
    EXPECT_THAT(message, EndsWith("\n  " + mistake.text + "\n  " + mistake.marks));
  }
}

TEST(Formulas, ThatAreLongAreShownAroundTheMistakeOrRefusedWhole) {
  std::string text;
  while (text.size() < 900) text += "j +\n";
  EXPECT_THAT(refusal([&] { parsed(text + "x"); }), EndsWith("j + j + x\n" + std::string(55, ' ') + "^"));
  EXPECT_THAT(refusal([&] { parsed(text + text + "j"); }), HasSubstr("1000 characters"));
  std::string wide = "sum(concat(";
  for (int part = 0; part < 17; ++part) wide += "linear(q, 4096), ";
  EXPECT_THAT(refusal([&] { parsed(wide + "k))"); }), HasSubstr("a vector may have 65536"));
}

}  // namespace
}  // namespace heed::testing
