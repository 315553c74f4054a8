#include "sim/species/stacking.hpp"

#include <algorithm>
#include <numeric>

#include "core/parallel.hpp"
#include "kernels/cpu/rate_bounds.hpp"
#include "sim/species/switches.hpp"

namespace surfheat {
namespace {

template <class List, class More, class Change>
void append(List& list, const More& more, const Change& change) {
  const std::size_t first = list.size();
  list.resize(first + more.size());
  parallel_for(more.size(), [&](std::size_t i) { list[first + i] = change(more[i]); });
}

/// Where a field goes among the others.
struct FieldPlace {
  Index first_row = 0;
  Index end_row = 0;
  Index first_entry = 0;
  double weight = 1;

  auto moved() const {
    return [this](Index row) { return first_row + row; };
  }
  auto weighed() const {
    return [this](double amount) { return weight * amount; };
  }
};

void append_operator(const PackedOperator& own, const FieldPlace& place, PackedOperator& all) {
  append(all.slice_starts, std::span(own.slice_starts).subspan(1),
         [&](Index start) { return place.first_entry / slice_rows + start; });
  all.slice_starts.resize(place.end_row / slice_rows + 1, all.slice_starts.back());
  append(all.neighbours.edit(), own.neighbours.host(), place.moved());
  append(all.conductances.edit(), own.conductances.host(), place.weighed());
  append(all.capacity.edit(), own.capacity.host(), place.weighed());
  append(all.area.edit(), own.area.host(), std::identity());
  append(all.fixed_rows, own.fixed_rows, place.moved());
  for (Index row = all.rows(); row < place.end_row; ++row) {
    all.fixed_rows.push_back(row);
    all.capacity.edit().push_back(0);
    all.area.edit().push_back(0);
  }
}

void append_terms(std::vector<PackedTerm>& own, const FieldPlace& place,
                  std::vector<PackedTerm>& all) {
  for (PackedTerm& term : own) {
    std::ranges::transform(term.rows, term.rows.begin(), place.moved());
    std::ranges::transform(term.weights, term.weights.begin(), place.weighed());
    all.push_back(std::move(term));
  }
}

void append_links(PackedLinks& own, const FieldPlace& place, PackedLinks& all) {
  if (own.rows.empty()) {
    return;
  }
  const Index first_link = count_of(all.links);
  append(all.rows, own.rows, place.moved());
  append(all.starts, std::span(own.starts).subspan(1), [&](Index i) { return first_link + i; });
  append(all.links, own.links, [&](const EdgeLink& link) {
    return EdgeLink{place.first_entry + link.entry,
                    count_of(all.conductivities) + link.conductivity, link.site,
                    place.weight * link.weight};
  });
  std::ranges::move(own.conductivities, std::back_inserter(all.conductivities));
}

void merge_traits(const EquationTraits& own, EquationTraits& all) {
  all.most_neighbours = std::max(all.most_neighbours, own.most_neighbours);
  all.depends_on_time |= own.depends_on_time;
  all.is_constant_between_breakpoints &= own.is_constant_between_breakpoints;
  all.is_straight_between_breakpoints &= own.is_straight_between_breakpoints;
  all.has_timed_conduction |= own.has_timed_conduction;
  all.has_varying_conduction |= own.has_varying_conduction;
}

}  // namespace

double weight_beside(const Network& first, const Network& own) {
  return std::exp2(std::logb(first.traits.total_capacity / own.traits.total_capacity));
}

// One column stays, since a device may refuse an empty array.
void immobilise(Network& network) {
  PackedOperator& packed = network.packed;
  std::fill(packed.slice_starts.begin() + 1, packed.slice_starts.end(), 1);
  packed.neighbours = tabulate(slice_rows, [](Index row) { return row; });
  packed.conductances = filled(slice_rows, 0.0);
  network.traits.most_neighbours = 0;
}

Network stack(std::vector<Network> fields) {
  const Index rows = fields.front().packed.rows();
  const Index stride = whole_tiles(rows);
  const bool varies = std::ranges::any_of(
      fields, [](const Network& each) { return each.physics.has_varying_conduction(); });
  PackedOperator packed{.slice_starts = {0},
                        .fills_a_volume = fields.front().packed.fills_a_volume};
  const PackedPhysics& first = fields.front().physics;
  PackedPhysics physics{.kelvin_offset = first.kelvin_offset,
                        .lowest_given = first.lowest_given,
                        .highest_given = first.highest_given,
                        .links = {.starts = filled(1, Index{0})},
                        .enthalpy = first.enthalpy,
                        .field_stride = stride,
                        .fields = count_of(fields),
                        .first_field_terms = first.conditions.size()};
  EquationTraits traits = fields.front().traits;
  std::ranges::transform(fields, std::back_inserter(traits.is_switched), is_switched);
  traits.switches = hold_switches(fields);
  RawVector<double> start;
  for (Network& own : fields) {
    const FieldPlace place{packed.rows(), packed.rows() + stride, count_of(packed.neighbours),
                           weight_beside(fields.front(), own)};
    merge_traits(own.traits, traits);
    traits.fields.push_back({place.first_row, rows});
    traits.has_fixed_rows.push_back(!own.packed.fixed_rows.empty());
    if (varies) {
      append(physics.stiffness,
             own.physics.has_varying_conduction() ? own.physics.stiffness
                                                  : rate_bounds(own.packed, true),
             std::identity());
      physics.stiffness.insert(physics.stiffness.end(), stride - rows, 0);
    }
    append_operator(std::exchange(own.packed, {}), place, packed);
    append_terms(own.physics.conditions, place, physics.conditions);
    append_terms(own.physics.conductivities, place, physics.conductivities);
    append_links(own.physics.links, place, physics.links);
    append(start, own.start.host(), std::identity());
    start.resize(place.end_row, 0);
  }
  traits.rows = packed.rows();
  traits.is_linear = traits.is_plain_diffusion = false;
  traits.has_reaction = true;

  Network all = std::move(fields.front());
  all.packed = std::move(packed);
  all.physics = std::move(physics);
  all.traits = std::move(traits);
  all.start = std::move(start);
  return all;
}

}  // namespace surfheat
