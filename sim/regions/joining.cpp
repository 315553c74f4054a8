#include "sim/regions/joining.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <climits>
#include <map>

#include "mesh/triangle_mesh.hpp"
#include "sim/formulas/building.hpp"

namespace surfheat::region {
namespace {

/// Of outlines within one condition, beyond the first use of each.
constexpr int max_repeats = 1000;

/// Its unused constant tells it from the logic within an outline's own condition, which stays
/// whole.
Instruction joint(Opcode opcode) {
  return {.opcode = opcode, .constant = 1};
}

bool is_joint(const Instruction& step) {
  return step.constant != 0 &&
         (step.opcode == Opcode::logical_not || step.opcode == Opcode::logical_and ||
          step.opcode == Opcode::logical_or);
}

/// A condition in postfix, with each outline as one step.
struct Logic {
  struct Step {
    /// `constant` stands for the outline.
    Opcode opcode = Opcode::constant;
    int outline = 0;
  };

  explicit Logic(build::Code code) {
    while (!code.empty()) {
      const bool is_outline = !is_joint(code.back());
      const build::Code part = is_outline ? last_operand(code) : code.last(1);
      steps.push_back(is_outline ? Step{.outline = place_of(part)} : Step{part[0].opcode});
      code = code.first(code.size() - part.size());
    }
    std::ranges::reverse(steps);
  }

  int place_of(build::Code outline) {
    const auto found = std::ranges::find_if(
        outlines, [&](build::Code other) { return is_same_code(outline, other); });
    if (found != outlines.end()) {
      ++repeats;
      return static_cast<int>(found - outlines.begin());
    }
    outlines.push_back(outline);
    return static_cast<int>(outlines.size()) - 1;
  }

  std::vector<build::Code> outlines;
  std::vector<Step> steps;
  int repeats = 0;
};

/// A reduced ordered binary decision diagram (Bryant, 1986), in which equal functions are one node.
class DecisionDiagram {
 public:
  explicit DecisionDiagram(const Logic& logic) : logic_(logic) {
    std::vector<int> stack;
    for (const auto& [opcode, outline] : logic.steps) {
      if (opcode == Opcode::constant) {
        stack.push_back(node({outline, no, yes}));
      } else if (opcode == Opcode::logical_not) {
        stack.back() = choice(stack.back(), no, yes);
      } else {
        const int right = stack.back();
        stack.pop_back();
        stack.back() = opcode == Opcode::logical_and ? choice(stack.back(), right, no)
                                                     : choice(stack.back(), yes, right);
      }
    }
    root_ = stack.back();
  }

  /// Empty unless it is shorter than `size`.
  Bytecode code_within(std::size_t size) const {
    Bytecode code;
    if (root_ <= yes) {
      code = build::number(root_);
    } else {
      write(root_, size, code);
    }
    return !is_full() && code.size() < size ? code : Bytecode();
  }

 private:
  static constexpr int no = 0;
  static constexpr int yes = 1;
  /// An outline, and the nodes for outside it and for inside it.
  using Node = std::array<int, 3>;

  /// Then the diagram is given up.
  bool is_full() const { return choices_.size() > 100 * logic_.steps.size(); }

  int node(const Node& wanted) {
    if (wanted[1] == wanted[2]) {
      return wanted[1];
    }
    const auto [entry, is_new] = places_.emplace(wanted, nodes_.size());
    if (is_new) {
      nodes_.push_back(wanted);
    }
    return entry->second;
  }

  /// `test ? then : otherwise`.
  int choice(int test, int then, int otherwise) {
    if (test <= yes || is_full()) {
      return test == yes ? then : otherwise;
    }
    if (const auto found = choices_.find({test, then, otherwise}); found != choices_.end()) {
      return found->second;
    }
    const int outline = std::min({nodes_[test][0], nodes_[then][0], nodes_[otherwise][0]});
    const auto on_side = [&](int side) {
      const auto part = [&](int i) { return nodes_[i][0] == outline ? nodes_[i][side] : i; };
      return choice(part(test), part(then), part(otherwise));
    };
    return choices_[{test, then, otherwise}] = node({outline, on_side(1), on_side(2)});
  }

  /// Each outline follows what it is joined to, which keeps the stack shallow.
  void write(int place, std::size_t size, Bytecode& code) const {
    if (code.size() >= size) {
      return;
    }
    const auto term = [&](int rest, bool inside, Opcode opcode) {
      if (rest > yes) {
        write(rest, size, code);
      }
      std::ranges::copy(logic_.outlines[nodes_[place][0]], std::back_inserter(code));
      if (!inside) {
        code.push_back(joint(Opcode::logical_not));
      }
      if (rest > yes) {
        code.push_back(joint(opcode));
      }
    };
    const auto [outline, outside, inside] = nodes_[place];
    if (outside <= yes) {
      term(inside, outside == no, outside == no ? Opcode::logical_and : Opcode::logical_or);
    } else if (inside <= yes) {
      term(outside, inside == yes, inside == yes ? Opcode::logical_or : Opcode::logical_and);
    } else {
      term(inside, true, Opcode::logical_and);
      term(outside, false, Opcode::logical_and);
      code.push_back(joint(Opcode::logical_or));
    }
  }

  const Logic& logic_;
  std::vector<Node> nodes_{{INT_MAX, no, no}, {INT_MAX, yes, yes}};
  std::map<Node, int> places_;
  std::map<std::array<int, 3>, int> choices_;
  int root_ = no;
};

/// Whether an outline of `b` stands in `a`. Unlike a Logic of both, this is linear in `a`.
bool share_an_outline(build::Code a, build::Code b) {
  return std::ranges::any_of(Logic(b).outlines, [&](build::Code outline) {
    return !std::ranges::search(a, outline, [](const Instruction& left, const Instruction& right) {
              return is_same_code({&left, 1}, {&right, 1});
            }).empty();
  });
}

}  // namespace

build::Code last_operand(build::Code code) {
  std::size_t length = 0;
  for (int missing = 1; missing > 0; ++length) {
    missing += operand_count(code[code.size() - 1 - length].opcode) - 1;
  }
  return code.last(length);
}

Bytecode joined(Opcode opcode, const Bytecode& a, const Bytecode& b) {
  for (const auto& [constant, other] : {std::tie(a, b), std::tie(b, a)}) {
    if (constant.size() == 1 && constant[0].opcode == Opcode::constant) {
      return (constant[0].constant != 0) == (opcode == Opcode::logical_or) ? constant : other;
    }
  }
  Bytecode code = build::apply(opcode, {a, b});
  code.back() = joint(opcode);
  if (!share_an_outline(a, b)) {
    return code;
  }
  if (Bytecode shorter = DecisionDiagram(Logic(code)).code_within(code.size()); !shorter.empty()) {
    code = std::move(shorter);
  }
  if (Logic(code).repeats > max_repeats) {
    throw TooIntricate(fmt::format(
        "it is too intricate: within one triangle, it repeats outlines more than {} times, which "
        "is the limit. Define it more simply, or shorten geometry.max_edge",
        max_repeats));
  }
  return code;
}

Bytecode complement(Bytecode condition) {
  if (condition.size() == 1 && condition[0].opcode == Opcode::constant) {
    return build::number(condition[0].constant == 0 ? 1 : 0);
  }
  condition.push_back(joint(Opcode::logical_not));
  return condition;
}

}  // namespace surfheat::region
