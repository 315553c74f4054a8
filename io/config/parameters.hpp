#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "io/config/setting.hpp"
#include "sim/model/value.hpp"

namespace surfheat::config {

struct Context;

/// The names that a config's formulas know: its parameters, species and controls.
class Names {
 public:
  /// Takes the names of the species and the controls, and then reads [parameters]. `context` must
  /// refer to this.
  void read(const Setting& root, const Context& context);

  const Scope& scope() const { return scope_; }
  /// The parameters that are maps, by their instructions' index.
  const std::vector<Value>& maps() const { return maps_; }
  /// The first name in `text` that has a unit, also through another.
  std::optional<std::string> first_with_unit(const std::string& text) const;

  /// Throws BadInput, for `setting`, whose text it is.
  Expression formula(const Setting& setting, const std::vector<Variable>& allowed) const;
  /// Nothing unless `setting` is a text that mentions one of the names.
  std::optional<double> number(const Setting& setting) const;

 private:
  void add(const Setting& place, const std::string& name, Expression meaning);
  void read_parameter(const Setting& table, const Setting& parameter, const Context& context,
                      std::vector<std::string>& waiting);
  void note_unit(const Setting& parameter, const std::vector<std::string>& ingredients);
  void refuse_metres(const Setting& setting) const;

  Scope scope_;
  std::vector<Value> maps_;
  /// Those that are converted to SI, and those of them that then hold metres, as lengths, speeds
  /// and diffusivities do.
  std::set<std::string> with_unit_;
  std::set<std::string> with_metres_;
  bool is_in_metres_ = false;
};

}  // namespace surfheat::config
