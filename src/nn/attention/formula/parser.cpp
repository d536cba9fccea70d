#include "nn/attention/formula/parser.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>
#include <string>

#include "base/error.hpp"

// The grammar, from the loosest binding to the tightest:
//   sum     = product {("+" | "-") product}
//   product = signed {("*" | "/") signed}
//   signed  = ("-" | "+") signed | atom ["^" signed]
//   atom    = number | name | name "(" sum {"," sum} ")" | "(" sum ")"
namespace heed {
namespace {

constexpr size_t most_characters = 1000;
constexpr int deepest_nesting = 32;
constexpr int widest_linear = 4096;
constexpr int widest_vector = 65536;

struct Function {
  std::string_view name;
  std::string_view usage;
  size_t fewest_arguments = 1;
  size_t most_arguments = 1;
  Activation activation = Activation::identity;
};

constexpr Function element_wise(std::string_view name, std::string_view usage, Activation activation) {
  return {name, usage, 1, 1, activation};
}

constexpr std::array functions{
    Function{"dot", "dot(a, b)", 2, 2},
    Function{"sum", "sum(a)"},
    Function{"norm", "norm(a)"},
    Function{"concat", "concat(a, b, ...)", 2, most_characters},
    Function{"linear", "linear(x) or linear(x, 32)", 1, 2},
    Function{"project", "project(x)"},
    Function{"param", "param(0.5)"},
    Function{"min", "min(a, b)", 2, 2},
    Function{"max", "max(a, b)", 2, 2},
    element_wise("tanh", "tanh(x)", Activation::tanh),
    element_wise("relu", "relu(x)", Activation::relu),
    element_wise("gelu", "gelu(x)", Activation::gelu),
    element_wise("sigmoid", "sigmoid(x)", Activation::sigmoid),
    element_wise("exp", "exp(x)", Activation::exp),
    element_wise("log", "log(x)", Activation::log),
    element_wise("sqrt", "sqrt(x)", Activation::sqrt),
    element_wise("abs", "abs(x)", Activation::abs),
};

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
bool is_letter(char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') || letter == '_';
}
bool is_space(char letter) { return letter == ' ' || letter == '\t' || letter == '\n' || letter == '\r'; }

/// These are the characters [begin, end) of the text.
struct Place {
  size_t begin;
  size_t end;
};

/// Shows the text around a place, and marks it. A mistake comes no later than the first byte outside ASCII, so up to
/// the mark a byte is a column.
std::string marked(std::string_view text, Place place) {
  constexpr size_t reach = 50;
  const size_t first = place.begin - std::min(place.begin, reach);
  size_t last = std::min(text.size(), place.begin + reach);
  while (last < text.size() && (text[last] & 0xC0) == 0x80) ++last;
  std::string line(text.substr(first, last - first));
  std::ranges::replace_if(
      line, [](unsigned char letter) { return letter < ' ' || letter == 0x7F; }, ' ');
  const std::string_view before = first > 0 ? "..." : "";
  return fmt::format("\n  {}{}{}\n  {}{}", before, line, last < text.size() ? "..." : "",
                     std::string(before.size() + place.begin - first, ' '),
                     std::string(std::max(std::min(place.end, last), place.begin + 1) - place.begin, '^'));
}

class Parser {
 public:
  Parser(std::string_view text, Heads heads, int dim)
      : text_(text), heads_(heads.query), dim_(dim), formula_(heads.kv != heads.query) {}

  Formula parse() {
    if (text_.size() > most_characters) {
      refuse("a formula may have {} characters, and this one has {}", most_characters, text_.size());
    }
    const Value whole = sum();
    if (peek() == ')') fail(here(), "this bracket closes nothing");
    if (at_ < text_.size()) fail_after_value();
    if (width(whole) != 1) {
      fail(whole.place,
           fmt::format("a score must be one number, and this is a vector of {}; reduce it with dot(a, b), sum(a), "
                       "norm(a) or project(x)",
                       width(whole)));
    }
    formula_.result = whole.term;
    return std::move(formula_);
  }

 private:
  struct Value {
    int term;
    Place place;
  };

  [[noreturn]] void fail(Place place, const std::string& reason) const { refuse("{}{}", reason, marked(text_, place)); }
  Place here() const { return {at_, at_ + 1}; }
  int width(const Value& value) const { return formula_[value.term].width; }

  /// Skips spaces, and returns the next character, or 0 at the end.
  char peek() {
    while (at_ < text_.size() && is_space(text_[at_])) ++at_;
    return at_ < text_.size() ? text_[at_] : '\0';
  }
  bool take(char wanted) {
    if (peek() != wanted) return false;
    ++at_;
    return true;
  }

  /// Explains what stands where an operator should.
  [[noreturn]] void fail_after_value() {
    const char next = peek();
    if (next == '.' || next == '@') fail(here(), "write a dot product as dot(q, k)");
    if (next == ',') fail(here(), "a comma belongs between a function's arguments; write a fraction as 0.5");
    if (is_letter(next) || is_digit(next) || next == '(') fail(here(), "an operator such as * is missing before this");
    fail_at_character();
  }
  [[noreturn]] void fail_at_character() const {
    if (text_[at_] == '|') fail(here(), "write a size as abs(x), and a vector's length as norm(x)");
    if ((text_[at_] & 0x80) != 0)
      fail(here(), "a formula is typed in plain ASCII, with - * sqrt(x) and dot(a, b) for − × √ and ·");
    fail(here(), "a formula cannot have this character; it has names, numbers, round brackets, commas and + - * / ^");
  }

  /// Returns a term that was written from `begin` up to `end`. Numbers are worked out at once, so they are checked
  /// here.
  Value checked(int term, size_t begin, size_t end) const {
    if (!(std::abs(formula_[term].number) <= std::numeric_limits<float>::max())) {
      fail({begin, end}, "this does not come to a finite number");
    }
    if (formula_[term].width > widest_vector) {
      fail({begin, end},
           fmt::format("this has {} numbers, and a vector may have {}", formula_[term].width, widest_vector));
    }
    return {term, {begin, end}};
  }

  void check_widths(const Value& a, const Value& b) const {
    if (width(a) == width(b) || width(a) == 1 || width(b) == 1) return;
    fail(
        {a.place.begin, b.place.end},
        fmt::format("a vector of {0} numbers cannot meet one of {1} element by element; linear(x, {0}) changes a width",
                    width(a), width(b)));
  }

  Value sum() {
    Value left = product();
    while (peek() == '+' || peek() == '-') {
      const bool subtracts = text_[at_++] == '-';
      const Value right = product();
      check_widths(left, right);
      const int term = formula_.add(left.term, subtracts ? formula_.scale(right.term, -1) : right.term);
      left = checked(term, left.place.begin, right.place.end);
    }
    return left;
  }

  Value product() {
    Value left = signed_value();
    while (peek() == '*' || peek() == '/') {
      if (text_.substr(at_, 2) == "**") fail({at_, at_ + 2}, "write a power as a ^ b");
      const bool divides = text_[at_++] == '/';
      const Value right = signed_value();
      check_widths(left, right);
      if (divides && formula_.known(right.term) == 0) fail(right.place, "this divides by zero");
      const int factor = divides ? formula_.apply(Activation::reciprocal, right.term) : right.term;
      left = checked(formula_.multiply(left.term, factor), left.place.begin, right.place.end);
    }
    return left;
  }

  Value signed_value() {
    const char sign = peek();
    const size_t begin = at_;
    if (depth_ > deepest_nesting) fail(here(), fmt::format("a formula may be nested {} deep", deepest_nesting));
    ++depth_;
    Value value{};
    if (take('-') || take('+')) {
      value = signed_value();
      value = checked(sign == '-' ? formula_.scale(value.term, -1) : value.term, begin, value.place.end);
    } else if (value = atom(); take('^')) {
      const Value exponent = signed_value();
      check_widths(value, exponent);
      value = checked(formula_.combine(Combination::power, value.term, exponent.term), begin, exponent.place.end);
    }
    --depth_;
    return value;
  }

  Value atom() {
    const char next = peek();
    const size_t begin = at_;
    if (is_digit(next) || next == '.') return number();
    if (is_letter(next)) return named();
    if (take('(')) {
      const Value inner = sum();
      close_bracket(begin);
      return {inner.term, {begin, at_}};
    }
    if (at_ < text_.size() && std::string_view("*/^,)").find(next) == std::string_view::npos) fail_at_character();
    fail(here(), "a value such as q, 0.5 or dot(q, k) is missing here");
  }

  Value named() {
    const size_t begin = at_;
    while (at_ < text_.size() && (is_letter(text_[at_]) || is_digit(text_[at_]))) ++at_;
    const Place place{begin, at_};
    const std::string_view name = text_.substr(begin, at_ - begin);
    if (const std::optional<int> term = variable(name)) return {*term, place};

    const auto* function = std::ranges::find(functions, name, &Function::name);
    if (function != functions.end()) return call(*function, place);
    if (peek() != '(') {
      fail(place, fmt::format("there is no variable `{}`; there are q, k (the key), i, j, n, d, head and heads. "
                              "Learned weights are written as linear(x), project(x) or param(0.5)",
                              name));
    }
    if (name == "pow") fail(place, "write a power as a ^ b");
    std::array<std::string_view, functions.size()> names;
    std::ranges::transform(functions, names.begin(), &Function::name);
    fail(place, fmt::format("there is no function `{}`; there are {}", name, fmt::join(names, ", ")));
  }

  Value call(const Function& function, Place name) {
    if (!take('(')) fail(name, fmt::format("{} is a function; write it as {}", function.name, function.usage));
    const size_t bracket = at_ - 1;
    const int weights = reserve_weights(function.name);
    std::vector<Value> arguments;
    for (bool more = peek() != ')'; more; more = take(',')) arguments.push_back(sum());
    close_bracket(bracket);
    if (arguments.size() < function.fewest_arguments || arguments.size() > function.most_arguments) {
      fail({name.begin, at_},
           fmt::format("this has too {} arguments; write it as {}",
                       arguments.size() < function.fewest_arguments ? "few" : "many", function.usage));
    }
    return checked(applied(function, arguments, weights), name.begin, at_);
  }

  void close_bracket(size_t opening) {
    if (take(')')) return;
    if (at_ < text_.size()) fail_after_value();
    fail({opening, opening + 1}, "this bracket is never closed");
  }

  Value number() {
    const size_t begin = at_;
    double value = 0;
    const auto [end, error] = std::from_chars(text_.data() + at_, text_.data() + text_.size(), value);
    at_ = end - text_.data();
    if (error != std::errc()) fail({begin, at_}, "this is no number that a formula can hold");
    return checked(formula_.number(value), begin, at_);
  }

  std::optional<int> variable(std::string_view name) {
    using enum Term::Op;
    const auto leaf = [&](Term::Op op, Level level, int numbers = 1) {
      return formula_.leaf({op, {}, numbers, level});
    };
    if (name == "q") return leaf(q, Level::query, dim_);
    if (name == "k") return leaf(k, Level::key, dim_);
    if (name == "i") return leaf(i, Level::query);
    if (name == "n") return leaf(n, Level::query);
    // A key's row in a cache does not tell its position.
    if (name == "j") return leaf(j, Level::pair);
    if (name == "head") return leaf(head, Level::head);
    if (name == "d" || name == "heads") return formula_.number(name == "d" ? dim_ : heads_);
    return {};
  }

  /// Gives a learned part its number before its arguments get theirs.
  int reserve_weights(std::string_view function) {
    const auto next_in = [](auto& list) {
      list.emplace_back();
      return static_cast<int>(list.size()) - 1;
    };
    if (function == "param") return next_in(formula_.param_starts);
    if (function == "linear") return next_in(formula_.linear_shapes);
    return function == "project" ? next_in(formula_.project_widths) : 0;
  }

  int applied(const Function& function, const std::vector<Value>& arguments, int weights) {
    const std::string_view name = function.name;
    const int x = arguments[0].term;
    if (function.activation != Activation::identity) return formula_.apply(function.activation, x);
    if (name == "sum") return formula_.sum(x);
    if (name == "norm") return formula_.apply(Activation::sqrt, formula_.sum(formula_.multiply(x, x)));
    if (name == "param" || name == "linear" || name == "project") return learned(name, arguments, weights);
    if (name == "concat") {
      std::vector<int> parts(arguments.size());
      std::ranges::transform(arguments, parts.begin(), &Value::term);
      return formula_.concat(parts);
    }
    check_widths(arguments[0], arguments[1]);
    if (name == "dot") return formula_.sum(formula_.multiply(x, arguments[1].term));
    return formula_.combine(name == "min" ? Combination::minimum : Combination::maximum, x, arguments[1].term);
  }

  int learned(std::string_view name, const std::vector<Value>& arguments, int weights) {
    const Value& x = arguments[0];
    if (name == "param") {
      const std::optional<double> start = formula_.known(x.term);
      if (!start)
        fail(x.place,
             "a param starts at a fixed number, such as 0.5 or 1 / sqrt(d); param(1) * head starts at each head's "
             "number");
      formula_.param_starts[weights] = static_cast<float>(*start);
      return formula_.leaf({.op = Term::Op::param, .level = Level::head, .weights = weights});
    }
    if (name == "project") {
      formula_.project_widths[weights] = width(x);
      return formula_.project(x.term, weights);
    }
    const double out = arguments.size() == 1 ? dim_ : formula_.known(arguments[1].term).value_or(0);
    if (arguments.size() == 2 && (out < 1 || out > widest_linear || out != std::floor(out))) {
      fail(arguments[1].place,
           fmt::format("a width is a whole number from 1 to {}, such as 32 or 2 * d", widest_linear));
    }
    formula_.linear_shapes[weights] = {width(x), static_cast<int>(out)};
    return formula_.linear(x.term, weights);
  }

  std::string_view text_;
  int heads_;
  int dim_;
  Formula formula_;
  size_t at_ = 0;
  int depth_ = 0;
};

}  // namespace

Formula parse_formula(std::string_view text, Heads heads, int dim) { return Parser(text, heads, dim).parse(); }

}  // namespace heed
