#include "sim/model/expression_parser.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numbers>

#include "core/limits.hpp"
#include "sim/model/expression_names.hpp"
#include "sim/model/expression_source.hpp"

namespace surfheat::expression {
namespace {

/// How tightly an operator binds. `not` is loose as in Python, and `!` tight as in C.
enum class Level { any, choice, either, both, negation, comparison, sum, product, sign, power };

struct Operator {
  std::string_view text;
  Level level;
  Opcode opcode;
};

constexpr auto infix_operators = std::to_array<Operator>({
    {"?", Level::choice, Opcode::select},
    {"||", Level::either, Opcode::logical_or},
    {"or", Level::either, Opcode::logical_or},
    {"&&", Level::both, Opcode::logical_and},
    {"and", Level::both, Opcode::logical_and},
    {"<", Level::comparison, Opcode::less},
    {"<=", Level::comparison, Opcode::less_equal},
    {">", Level::comparison, Opcode::greater},
    {">=", Level::comparison, Opcode::greater_equal},
    {"==", Level::comparison, Opcode::equal},
    {"!=", Level::comparison, Opcode::not_equal},
    {"+", Level::sum, Opcode::add},
    {"-", Level::sum, Opcode::subtract},
    {"*", Level::product, Opcode::multiply},
    {"/", Level::product, Opcode::divide},
    {"^", Level::power, Opcode::power},
});

const Operator* infix_operator(const Token& token) {
  const auto* const found = std::ranges::find(infix_operators, token.text, &Operator::text);
  return found == infix_operators.end() ? nullptr : found;
}

using Code = std::vector<Instruction>;

bool is_constant(const Instruction& step) {
  return step.opcode == Opcode::constant;
}

Code joined(Code first, const Code& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

bool has_brackets(const Scope* scope) {
  return scope != nullptr && std::ranges::any_of(scope->names, [](const auto& entry) {
           return entry.first.starts_with('[');
         });
}

/// Precedence climbing. A `start` is the token at which the operation being read began.
class Parser {
 public:
  Parser(std::string_view text, std::span<const Variable> allowed, const Scope* scope)
      : source_(text, has_brackets(scope)),
        allowed_(allowed),
        scope_(scope),
        next_(source_.tokens().data()) {}

  Code parse() {
    Code code = parse_above(Level::any);
    if (next_->kind != Token::Kind::end) {
      fail_after_value(next_->text == ")" ? "this ')' has no '(' before it"
                                          : "expected an operator here");
    }
    return code;
  }

 private:
  /// A value, and all that follows it with operators that bind tighter than `floor`.
  Code parse_above(Level floor) {
    if (++nesting_ > limits::expression_nesting) {
      source_.fail(next_->text, fmt::format("the expression is nested more than {} deep",
                                            limits::expression_nesting));
    }
    const Token& start = *next_;
    Code code = parse_operand();
    for (const Operator* op = infix_operator(*next_); op != nullptr && op->level > floor;
         op = infix_operator(*next_)) {
      ++next_;
      code = emit(op->opcode, parse_other_operands(*op, std::move(code), start), start);
    }
    --nesting_;
    return code;
  }

  Code parse_other_operands(const Operator& op, Code left, const Token& start) {
    if (op.level == Level::choice) {
      const Code if_true = parse_above(Level::any);
      expect(":", "expected ':' here, as in condition ? a : b");
      return joined(joined(parse_above(Level::any), left), if_true);
    }
    const Token& right_start = *next_;
    // A power groups to the right.
    const Code right = parse_above(op.level == Level::power ? Level::sign : op.level);
    if (op.level == Level::comparison && comparison_follows()) {
      const std::string_view middle = text_from(right_start);
      source_.fail(middle, "comparisons cannot be chained", fmt::format("{0} && {0}", middle));
    }
    if (op.level == Level::comparison && start.text == "!") {
      source_.fail(text_from(start), "it is not clear what '!' applies to",
                   fmt::format("!({})", text_from(start).substr(1)));
    }
    return joined(std::move(left), right);
  }

  Code parse_operand() {
    const Token& token = *next_;
    if (accept("+")) {
      return parse_above(Level::sign);
    }
    if (accept("-")) {
      return emit(Opcode::negate, parse_above(Level::sign), token);
    }
    if (accept("!")) {
      return emit(Opcode::logical_not, parse_above(Level::sign), token);
    }
    if (accept("not")) {
      return emit(Opcode::logical_not, parse_above(Level::negation), token);
    }
    if (accept("(")) {
      Code code = parse_above(Level::any);
      expect(")", "expected ')' here");
      return code;
    }
    if (token.kind == Token::Kind::number) {
      ++next_;
      return {{.constant = token.number}};
    }
    if (token.kind != Token::Kind::name || infix_operator(token) != nullptr) {
      source_.fail(token.text, "expected a number, a name or '(' here");
    }
    return parse_name();
  }

  Code parse_name() {
    const Token& name = *next_++;
    if (name.text == "pi") {
      return {{.constant = std::numbers::pi}};
    }
    const bool is_call = next_->text == "(" && (function_named(name.text) || name.text == "random");
    if (const Expression* meaning = meaning_of(name); meaning != nullptr && !is_call) {
      return checked(name, meaning->code());
    }
    if (name.text == "random") {
      return parse_random(name);
    }
    if (const auto function = function_named(name.text)) {
      return parse_call(*function, name);
    }
    if (!is_allowed_variable(name)) {
      source_.fail(name.text, explain_name(name.text, allowed_, scope_));
    }
    return {{Opcode::variable, *variable_named(name.text)}};
  }

  const Expression* meaning_of(const Token& name) const {
    if (scope_ == nullptr) {
      return nullptr;
    }
    const auto found = scope_->names.find(name.text);
    return found != scope_->names.end() ? &found->second : nullptr;
  }

  Code checked(const Token& name, Code code) {
    if (const std::string misuse = explain_misuse(name.text, code, allowed_); !misuse.empty()) {
      source_.fail(name.text, misuse);
    }
    named_length_ += code.size();
    if (named_length_ > limits::expression_length) {
      source_.fail(name.text,
                   fmt::format("with its parameters written out, this has more than {} parts",
                               limits::expression_length));
    }
    return code;
  }

  Code parse_random(const Token& name) {
    const std::string usage = "random is written with a constant seed, as in random(1)";
    if (!accept("(") || next_->text == ")") {
      source_.fail(name.text, usage);
    }
    const Code seed = parse_above(Level::any);
    expect(")", "expected ')' here: " + usage);
    if (seed.size() != 1 || !is_constant(seed[0])) {
      source_.fail(text_from(name), usage);
    }
    return checked(name, {{Opcode::variable, Variable::random, seed[0].constant}});
  }

  Code parse_call(Opcode function, const Token& name) {
    const bool takes_many = function == Opcode::min || function == Opcode::max;
    const bool takes_one = operand_count(function) == 1;
    const std::string_view arguments = takes_many ? "a, b, ..." : "a, b";
    const std::string usage =
        fmt::format("{0} is written {0}({1})", name.text, takes_one ? "a" : arguments);
    if (!accept("(")) {
      source_.fail(name.text, usage);
    }
    Code code = parse_above(Level::any);
    if (!takes_one) {
      expect(",", "expected ',' here: " + usage);
      code = joined(std::move(code), parse_above(Level::any));
    }
    while (takes_many && accept(",")) {
      code = emit(function, std::move(code), name);
      code = joined(std::move(code), parse_above(Level::any));
    }
    expect(")", "expected ')' here: " + usage);
    return emit(function, std::move(code), name);
  }

  /// Appends the operation to its operands, or works it out if they are constants.
  Code emit(Opcode opcode, Code code, const Token& start) const {
    const bool foldable = std::ranges::all_of(code, is_constant);
    if (opcode == Opcode::power && is_constant(code.back()) && code.back().constant == 2) {
      // Much faster than pow, and rounded alike on every processor.
      code.back() = {Opcode::square};
    } else {
      code.push_back({opcode});
    }
    if (stack_depth(code) > bytecode_stack_size) {
      source_.fail(start.text,
                   fmt::format("this is nested too deeply: more than {} values wait at once. "
                               "Put the deepest part first, as in (a*x + b)*x + c",
                               bytecode_stack_size));
    }
    if (!foldable) {
      return code;
    }
    const double value = interpret(code.data(), static_cast<int>(code.size()), {});
    if (!std::isfinite(value)) {
      source_.fail(text_from(start), "this is not a finite number");
    }
    return {{.constant = value}};
  }

  /// A value has ended, and the next token cannot follow it.
  [[noreturn]] void fail_after_value(const std::string& cause) const {
    const Token& token = *next_;
    if (token.text == "," && previous().kind == Token::Kind::number &&
        next_[1].kind == Token::Kind::number && previous().text.end() == token.text.begin() &&
        token.text.end() == next_[1].text.begin()) {
      source_.fail(token.text, "decimals take a point, and thousands no separator", ".");
    }
    if (token.text == "(" || token.text == "pi" || function_named(token.text) ||
        is_allowed_variable(token) || meaning_of(token) != nullptr ||
        (token.kind == Token::Kind::number && previous().kind != Token::Kind::number)) {
      source_.fail(token.text, "an operator is missing", fmt::format("*{}", token.text));
    }
    if (token.kind == Token::Kind::name) {
      source_.fail(token.text, explain_name(token.text, allowed_, scope_));
    }
    source_.fail(token.text, cause);
  }

  bool is_allowed_variable(const Token& token) const {
    const auto variable = variable_named(token.text);
    return variable && std::ranges::find(allowed_, *variable) != allowed_.end();
  }

  bool comparison_follows() const {
    const Operator* op = infix_operator(*next_);
    return op != nullptr && op->level == Level::comparison;
  }

  bool accept(std::string_view text) {
    const bool found = next_->text == text;
    next_ += found ? 1 : 0;
    return found;
  }

  void expect(std::string_view text, const std::string& cause) {
    if (!accept(text)) {
      fail_after_value(cause);
    }
  }

  const Token& previous() const { return next_[-1]; }
  std::string_view text_from(const Token& start) const {
    return spanning(start.text, previous().text);
  }

  Source source_;
  std::span<const Variable> allowed_;
  const Scope* scope_;
  const Token* next_;
  std::size_t named_length_ = 0;
  int nesting_ = 0;
};

}  // namespace

std::vector<Instruction> compile(std::string_view text, std::span<const Variable> allowed,
                                 const Scope* scope) {
  return Parser(text, allowed, scope).parse();
}

int stack_depth(std::span<const Instruction> code) {
  int depth = 0;
  int deepest = 0;
  for (const Instruction& step : code) {
    depth += 1 - operand_count(step.opcode);
    deepest = std::max(deepest, depth);
  }
  return deepest;
}

}  // namespace surfheat::expression
