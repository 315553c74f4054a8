#include "io/config/sweep.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "io/config/case_names.hpp"
#include "io/config/keys.hpp"
#include "io/config/overrides.hpp"
#include "io/config/parameters.hpp"
#include "io/config/paths.hpp"
#include "io/config/sections.hpp"

namespace surfheat {
namespace config {
namespace {

Origin origin_of(const SweptKey& key) {
  return {key.place, fmt::format("{}: {}", key.place, key.key)};
}

bool overlap(std::string_view a, std::string_view b) {
  return a.starts_with(b) || b.starts_with(a);
}

/// Refuses a key that cannot be swept, or that something else sets too. `overridden` and the result
/// are as `Target::path`.
std::vector<std::string> check_swept_keys(Node root, const std::vector<Axis>& axes,
                                          const std::vector<std::string>& overridden) {
  std::vector<std::string> paths;
  std::vector<const SweptKey*> keys;
  for (const Axis& axis : axes) {
    for (const SweptKey& key : axis.keys) {
      const Origin origin = origin_of(key);
      const std::string path = find_target(root, key.key, origin).path;
      for (const std::string_view fixed : {"solver.backend.", "output.directory.", "sweep."}) {
        if (overlap(path, fixed)) {
          origin.fail(fmt::format("{} is the same for a whole sweep, and cannot be swept",
                                  fixed.substr(0, fixed.size() - 1)));
        }
      }
      if (std::ranges::any_of(overridden, [&](auto& set) { return set.starts_with(path); })) {
        origin.fail(
            fmt::format("this is swept, so --set would have no effect on it. To replace a "
                        "list, write --set 'sweep.{}=[...]'",
                        key.key));
      }
      for (std::size_t i = 0; i < paths.size(); ++i) {
        if (overlap(path, paths[i])) {
          origin.fail(fmt::format("{} is swept too, at {}, and one would replace the other",
                                  keys[i]->key, keys[i]->place));
        }
      }
      paths.push_back(path);
      keys.push_back(&key);
    }
  }
  return paths;
}

std::optional<Axis> cases_axis(Node& sweep, Node& base, const std::filesystem::path& file,
                               Notices& notices) {
  Node root{.children = {sweep}};
  const std::optional<Setting> cases = Setting(root).find("sweep")->find("cases");
  if (!cases) {
    return std::nullopt;
  }
  const Problem no_problem;
  PendingInputs no_inputs;
  const Names no_names;
  return table_axis(read_input_path(*cases, {file, notices, no_problem, no_inputs, no_names}), base,
                    notices);
}

/// NaN unless it is one number, with or without a unit.
double number_chosen(const Choice& choice) {
  Node node = choice.values.size() == 1 ? choice.values.front().value_or(Node()) : Node();
  const Node& number = node.find("value") != nullptr ? *node.find("value") : node;
  return number.is<std::int64_t>() ? static_cast<double>(std::get<std::int64_t>(number.content))
         : number.is<double>()     ? std::get<double>(number.content)
                                   : NAN;
}

std::size_t count_cases(const std::vector<Axis>& axes, const std::filesystem::path& file) {
  if (axes.empty()) {
    throw BadInput(file,
                   "there is nothing to sweep: give [sweep] a list of values or a table of "
                   "cases, or put a pattern in geometry.file. `surfheat run` runs a single case");
  }
  double count = 1;
  for (const Axis& axis : axes) {
    count *= static_cast<double>(axis.choices.size());
  }
  if (count > Sweep::max_cases) {
    throw BadInput(file, fmt::format("the sweep has {:.15g} cases, and the limit is {}; shorten "
                                     "its lists, or split it in several",
                                     count, Sweep::max_cases));
  }
  return static_cast<std::size_t>(count);
}

}  // namespace

Node take_sweep(Node& root) {
  Node sweep{.name = "sweep"};
  if (const std::optional<Setting> found = Setting(root).find("sweep")) {
    const bool* is_on = std::get_if<bool>(&found->node().content);
    if (found->node().is<Node::Table>()) {
      sweep = found->node();
    } else if (is_on == nullptr || *is_on) {
      found->expected("a table of keys, headed [sweep]");
    }
    root.children.remove_if([](const Node& child) { return child.name == "sweep"; });
  }
  return sweep;
}

}  // namespace config

Sweep::Sweep(const ConfigSource& source, Notices& notices) : file_(source.file) {
  auto [root, overridden] = config::read_source(source);
  base_ = std::move(root);
  config::Node sweep = config::take_sweep(base_);
  config::check_sections(config::Setting(base_));
  if (base_.find("fit") != nullptr) {
    notices.note("a sweep runs each case as it is, without [fit]; `surfheat fit` fits one case");
  }
  axes_ = config::list_axes(sweep);
  for (config::Axis& list : axes_) {
    if (list.keys.front().key == "geometry.file") {
      config::expand_patterns(list, file_);
    }
  }
  const auto list_count = std::ssize(axes_);
  if (std::optional<config::Axis> rows = config::cases_axis(sweep, base_, file_, notices)) {
    axes_.insert(axes_.begin(), std::move(*rows));
  }
  const std::vector<std::string> swept = config::check_swept_keys(base_, axes_, overridden);
  if (std::ranges::none_of(swept,
                           [](auto& path) { return config::overlap(path, "geometry.file."); })) {
    if (std::optional<config::Axis> files = config::pattern_axis(base_, file_)) {
      axes_.insert(axes_.end() - list_count, std::move(*files));
    }
  }

  std::vector<std::string> wanted(config::count_cases(axes_, file_));
  for (std::size_t index = 0; index < wanted.size(); ++index) {
    for (const config::Choice* choice : choices(index)) {
      wanted[index] += (wanted[index].empty() ? "" : "_") + choice->name;
    }
  }
  names_ = distinct_case_names(wanted, notices);
}

std::vector<const config::Choice*> Sweep::choices(std::size_t index) const {
  std::vector<const config::Choice*> chosen(axes_.size());
  for (std::size_t axis = axes_.size(); axis-- > 0;) {
    const std::vector<config::Choice>& all = axes_[axis].choices;
    chosen[axis] = &all[index % all.size()];
    index /= all.size();
  }
  return chosen;
}

std::vector<std::string> Sweep::keys() const {
  std::vector<std::string> keys;
  for (const config::Axis& axis : axes_) {
    for (const config::SweptKey& key : axis.keys) {
      keys.push_back(key.key);
    }
  }
  return keys;
}

std::vector<std::string> Sweep::values(std::size_t index) const {
  std::vector<std::string> texts;
  for (const config::Choice* choice : choices(index)) {
    for (const std::optional<config::Node>& value : choice->values) {
      texts.push_back(value ? config::value_text(*value) : "");
    }
  }
  return texts;
}

std::vector<std::string> Sweep::keys_at_an_end(std::size_t index) const {
  std::vector<std::string> keys;
  const std::vector<const config::Choice*> chosen = choices(index);
  for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
    const double own = config::number_chosen(*chosen[axis]);
    const auto has_one = [&](auto beyond) {
      return std::ranges::any_of(axes_[axis].choices, [&](const config::Choice& other) {
        return beyond(config::number_chosen(other), own);
      });
    };
    if (has_one(std::less()) != has_one(std::greater())) {
      keys.push_back(axes_[axis].keys.front().key);
    }
  }
  return keys;
}

Config Sweep::config(std::size_t index, Notices& notices) const {
  config::Node root = base_;
  const std::vector<const config::Choice*> chosen = choices(index);
  for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
    for (std::size_t i = 0; i < axes_[axis].keys.size(); ++i) {
      const config::SweptKey& key = axes_[axis].keys[i];
      if (const std::optional<config::Node>& value = chosen[axis]->values[i]) {
        config::find_target(root, key.key, config::origin_of(key)).set(*value);
      }
    }
  }
  return config::read_sections(config::Setting(root), file_, notices);
}

}  // namespace surfheat
