#include "space/constraints.hpp"

#include <fmt/format.h>
#include <muParser.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "base/error.hpp"

namespace culab {
namespace {

constexpr std::size_t most_letters = 1000;
constexpr double first_word = 0x1p52;  // Words stand for numbers that no size will be.

// Numbers are doubles that hold integers, and NaN is the result of dividing by zero.

bool is_true(double value) {
  return value != 0 && !std::isnan(value);
}

template <class Operation>
double apply(double left, double right) {
  return std::isnan(left) || std::isnan(right) ? NAN : Operation{}(left, right);
}

double divide(double left, double right) {
  return right == 0 ? NAN : std::trunc(left / right);
}

double both(double left, double right) {
  return left == 0 ? 0 : apply<std::logical_and<>>(left, right);
}

double either(double left, double right) {
  return is_true(left) ? 1 : apply<std::logical_or<>>(left, right);
}

// c ? a : b is read as (c ? a) : b.

constexpr double not_chosen = 0.5;  // No integer is that.

double choose(double condition, double value) {
  return std::isnan(condition) ? NAN : condition != 0 ? value : not_chosen;
}

double or_else(double chosen, double other) {
  return chosen == not_chosen ? other : chosen;
}

double logical_not(double /*unused*/, double value) {
  return apply<std::equal_to<>>(value, 0);
}

/// muParser's own ?: takes NaN for true, and it refuses two prefixes in a row, as in !!a. So
/// `c ? a : b` becomes `c ? (a) : b` and `!a` becomes `0 ! a`, which have only binary operators.
std::string with_binary_operators(const std::string& text) {
  std::string binary;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '?') {
      binary += " ? (";
    } else if (text[at] == ':') {
      binary += ") : ";
    } else if (text[at] == '!' && text[at + 1] != '=') {
      binary += " 0 ! ";
    } else {
      binary += text[at];
    }
  }
  return binary;
}

/// In C, `1 <= x <= 9` is always true, and in Python it is not.
bool chains_comparisons(const std::string& text) {
  std::string marks = text;
  for (const auto& [start, name] : identifiers_in(text)) {
    if (name == "and" || name == "or") marks[start] = '&';
  }
  std::vector<bool> compared{false};  // In each bracket that is open.
  for (std::size_t i = 0; i < marks.size(); ++i) {
    const std::string mark(1, marks[i]);
    if (mark == "(") compared.push_back(false);
    if (mark == ")" && compared.size() > 1) compared.pop_back();
    if (contains("&|,?:", mark)) compared.back() = false;
    if (!contains("<>=", mark)) continue;
    if (compared.back()) return true;
    compared.back() = true;
    if (marks[i + 1] == '=') ++i;
  }
  return false;
}

void refuse_traps(const std::string& text) {
  if (text.size() > most_letters) throw UsageError("it is too long; split it into several");
  for (const auto& [signs, remedy] :
       {words(".", "it takes whole numbers only; multiply both sides to be rid of the fraction"),
        words("^", "write a power as a product or with **"),
        words("<<", "write a shift as a product or with **"),
        words(">>", "write a shift as a division"), words("=<", "write =< as <="),
        words("=>", "write => as >=")}) {
    if (contains(text, signs)) throw UsageError(std::string(remedy));
  }
}

[[noreturn]] void refuse_name(const std::string& name, const Strings& known) {
  for (const auto& [word, remedy] :
       {words("not", "write 'not x' as !(x)"),
        words("in", "write 'x in [1, 2]' as x == 1 || x == 2"),
        words("if", "write 'a if b else c' as b ? a : c"), words("AND", "write AND as &&"),
        words("OR", "write OR as ||")}) {
    if (name == word) throw UsageError(std::string(remedy));
  }
  throw UsageError(fmt::format("'{}' is not a parameter; {}", name, suggest(name, known)));
}

/// Writes each number, such as 48KiB or 1_000, and each quoted word as plain digits.
std::string with_plain_numbers(const std::string& text,
                               const std::function<double(const std::string&)>& for_word) {
  const auto in_word = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '_';
  };
  std::string plain;
  for (auto at = text.begin(); at != text.end();) {
    const bool quoted = *at == '\'' || *at == '"';
    auto end =
        quoted ? std::find(at + 1, text.end(), *at) : std::find_if_not(at, text.end(), in_word);
    if (quoted && end == text.end()) throw UsageError("a quotation mark is not closed");
    if (quoted) {
      plain += fmt::format("{:.0f}", for_word({at + 1, end++}));
    } else if (std::isdigit(static_cast<unsigned char>(*at)) != 0) {
      plain += fmt::format("{:.0f}", parse_number(std::string(at, end), Unit::bytes).real);
    } else {
      plain.append(at, end = std::max(end, at + 1));
    }
    at = end;
  }
  return plain;
}

bool any_is_nan(const double* values, int count) {
  return std::any_of(values, values + count, [](double value) { return std::isnan(value); });
}

double least(const double* values, int count) {
  return any_is_nan(values, count) ? NAN : *std::min_element(values, values + count);
}

double most(const double* values, int count) {
  return any_is_nan(values, count) ? NAN : *std::max_element(values, values + count);
}

}  // namespace

/// muParser, with C's operators for integers in place of its own.
class Constraints::Parser : public mu::Parser {
  // muParser's own levels leave no room below ||. These are all below that of +.
  enum Precedence : std::uint8_t { otherwise, condition, logical_or, logical_and, comparison };
  static_assert(int{comparison} < int{mu::prADD_SUB});

 public:
  Parser() {
    ClearFun();
    ClearConst();
    EnableBuiltInOprt(false);
    DefineOprtChars((std::string(ValidOprtChars()) + ":").c_str());
    DefineOprt(":", or_else, otherwise, mu::oaRIGHT);
    DefineOprt("?", choose, condition);
    for (const char* sign : {"||", "or"}) DefineOprt(sign, either, logical_or);
    for (const char* sign : {"&&", "and"}) DefineOprt(sign, both, logical_and);
    DefineOprt("==", apply<std::equal_to<>>, comparison);
    DefineOprt("!=", apply<std::not_equal_to<>>, comparison);
    DefineOprt("<", apply<std::less<>>, comparison);
    DefineOprt("<=", apply<std::less_equal<>>, comparison);
    DefineOprt(">", apply<std::greater<>>, comparison);
    DefineOprt(">=", apply<std::greater_equal<>>, comparison);
    DefineOprt("+", apply<std::plus<>>, mu::prADD_SUB);
    DefineOprt("-", apply<std::minus<>>, mu::prADD_SUB);
    DefineOprt("*", apply<std::multiplies<>>, mu::prMUL_DIV);
    for (const char* sign : {"/", "//"}) DefineOprt(sign, divide, mu::prMUL_DIV);
    DefineOprt("%", +[](double a, double b) { return std::fmod(a, b); }, mu::prMUL_DIV);
    DefineOprt(
        "**", +[](double a, double b) { return std::trunc(std::pow(a, b)); }, mu::prPOW,
        mu::oaRIGHT);
    DefineOprt("!", logical_not, mu::prPOW + 1, mu::oaRIGHT);
    DefineFun("min", least);
    DefineFun("max", most);
    DefineFun("abs", +[](double a) { return std::abs(a); });
    for (const char* word : {"true", "True"}) DefineConst(word, 1);
    for (const char* word : {"false", "False"}) DefineConst(word, 0);
  }

  /// Its names must be defined by now.
  void read(const std::string& text) {
    SetExpr(with_binary_operators(text));
    Eval();
    if (GetNumResults() != 1)
      throw UsageError("it has a comma; write thousands without one, and join conditions with &&");
  }

  [[nodiscard]] bool knows(const std::string& name) const {
    return GetConst().contains(name) || GetFunDef().contains(name) || name == "and" || name == "or";
  }
};

Constraints::Constraints(const Strings& texts, const SubjectInfo& plugin) {
  Strings choices;
  for (const ParamInfo& param : plugin.params) {
    values_.push_back(0);
    set(values_.size() - 1, param.value);
    choices = concat(choices, param.choices);
  }
  for (std::string text : texts) {
    text = with_plain_numbers(text, [&](const std::string& word) {
      if (has(choices, word)) return number_for(word);
      throw UsageError(fmt::format("'{}' is not a choice; {}", word, suggest(word, choices)));
    });
    refuse_traps(text);
    Parser& parser = *parsers_.emplace_back(std::make_unique<Parser>());
    try {
      for (const auto& [start, name] : identifiers_in(text)) {
        if (const ParamInfo* param = find_named(plugin.params, name)) {
          if (std::holds_alternative<double>(param->value))
            throw UsageError(fmt::format("'{}' is not an integer; limit it in 'over'", name));
          parser.DefineVar(name, &values_[param - plugin.params.data()]);
        } else if (has(choices, name)) {
          parser.DefineConst(name, number_for(name));
        } else if (!parser.knows(name)) {
          refuse_name(name, concat(names_in(plugin.params), choices));
        }
      }
      if (chains_comparisons(text))
        throw UsageError(
            "it has two comparisons in a row; join them with &&, as in 1 <= x && x <= 9");
      parser.read(text);
    } catch (const mu::ParserError& error) {
      if (std::ranges::count(text, '(') != std::ranges::count(text, ')'))
        throw UsageError(
            "its parentheses do not match; in a list, put a condition with a comma in quotes");
      const std::string token = trimmed(error.GetToken());
      throw UsageError(fmt::format(
          "it cannot be read{}; it takes + - * / % **, == != < <= > >=, && || !, ?:, min, max and "
          "abs",
          token.empty() ? "" : " at '" + token + "'"));
    }
  }
}

Constraints::~Constraints() = default;

double Constraints::number_for(const std::string& word) {
  if (all_digits(word)) return std::strtod(word.c_str(), nullptr);
  add_once(words_, word);
  return first_word + static_cast<double>(std::ranges::find(words_, word) - words_.begin());
}

void Constraints::set(std::size_t index, const Value& value) {
  if (const auto* word = std::get_if<std::string>(&value)) {
    values_[index] = number_for(*word);
  } else {
    values_[index] = numeric_value(value).value_or(value == Value(true) ? 1 : 0);
  }
}

std::vector<double> Constraints::values() const {
  std::vector<double> all;
  all.reserve(parsers_.size());
  for (const auto& parser : parsers_) all.push_back(parser->Eval());
  return all;
}

bool Constraints::hold() const {
  return std::ranges::all_of(parsers_, [](const auto& parser) { return is_true(parser->Eval()); });
}

}  // namespace culab
