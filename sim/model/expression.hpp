#pragma once

#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "sim/model/instruction.hpp"

namespace surfheat {

struct Scope;

/// A formula of position, normal, time, temperature and a Scope's names, compiled to bytecode.
class Expression {
 public:
  /// A constant.
  explicit Expression(double value = 0);

  /// Throws BadInput, saying what to write instead, if `text` is malformed or uses a variable
  /// that is not `allowed`, also through a name. `scope` may be null.
  Expression(const std::string& text, const std::vector<Variable>& allowed,
             const Scope* scope = nullptr);

  /// For a part of another's code. It has no text.
  explicit Expression(std::vector<Instruction> code) : code_(std::move(code)) {}
  /// A table of t.
  explicit Expression(Table table);

  double operator()(const Variables& variables) const;

  /// Whether it reads that variable, or one of that kind.
  bool uses(Variable variable) const;
  /// Whether it reads that very variable.
  bool reads(Variable variable) const;
  bool is_constant() const;
  const std::string& text() const { return text_; }
  const std::vector<Instruction>& code() const { return code_; }

  /// With other code, which may read the same tables.
  Expression with_code(std::vector<Instruction> code) const;

 private:
  std::string text_;
  std::vector<Instruction> code_;
  std::vector<std::shared_ptr<const Table>> tables_;
};

/// What the user has named: parameters, species and controls. A name in square brackets is one too.
struct Scope {
  std::map<std::string, Expression, std::less<>> names;
};

std::vector<Variable> every_variable();

/// Those in a text, in their order. Throws BadInput if it is not made of a formula's symbols.
std::vector<std::string> names_in(const std::string& text, bool allows_brackets = false);

/// Why a user's name cannot stand in formulas, or nothing if it can.
std::string fault_of_name(const std::string& name);

}  // namespace surfheat
