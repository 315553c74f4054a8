#include "sim/assembly/layers.hpp"

#include <algorithm>
#include <numeric>

#include "sim/assembly/values.hpp"
#include "sim/formulas/building.hpp"

namespace surfheat {

LayeredValue::LayeredValue(const Domain& domain, std::vector<ValueLayer> layers,
                           const Variables& at, const KnownValues& known)
    : domain_(domain), layers_(std::move(layers)) {
  for (const auto& [region, value] : layers_) {
    std::ranges::transform(region->parts, std::back_inserter(mixed_), &RegionPart::triangle);
    const auto* formula = value->formula();
    if (formula == nullptr || is_uniform_in_space(*value)) {
      continue;
    }
    const Footprint footprint(domain, *region, [](Index /*triangle*/) { return 1.0; });
    const Quadrature quadrature(formula->code());
    const bool is_whole_value = layers_.size() == 1 && region->parts.empty() && value->scale == 1;
    std::vector<Survey::Rough> rough =
        rough_elements(footprint, quadrature, at, is_whole_value ? known : KnownValues{});
    keep_needed(footprint, quadrature, rough);
    std::ranges::transform(rough, std::back_inserter(mixed_), &Survey::Rough::element);
    std::ranges::copy(unresolved_among(footprint, rough), std::back_inserter(unresolved_));
    if (is_whole_value) {
      integrals_ = std::move(rough);
    }
  }
}

std::vector<Bytecode> LayeredValue::on(std::span<const Index> triangles) const {
  std::vector<Bytecode> codes(triangles.size(), build::number(1));
  for (const auto& [region, value] : layers_) {
    const auto* formula = value->formula();
    const auto* table = std::get_if<Table>(&value->source);
    std::vector<double> numbers(triangles.size());
    if (table != nullptr) {
      std::ranges::fill(numbers, std::reduce(table->values.begin(), table->values.end()) /
                                     static_cast<double>(table->values.size()));
    } else if (formula == nullptr && !triangles.empty()) {
      numbers = ValueSampler::at_triangles(domain_, triangles).unchecked(*value);
    }
    for (std::size_t i = 0; i < triangles.size(); ++i) {
      const RegionPart* part = region->part_of(triangles[i]);
      if (!std::isfinite(numbers[i]) ||
          (part == nullptr && !std::ranges::binary_search(region->triangles, triangles[i]))) {
        continue;
      }
      const Bytecode own = build::apply(
          Opcode::multiply, {formula != nullptr ? formula->code() : build::number(numbers[i]),
                             build::number(value->scale)});
      codes[i] = part == nullptr ? own : build::choice(part->condition, own, codes[i]);
    }
  }
  return codes;
}

}  // namespace surfheat
