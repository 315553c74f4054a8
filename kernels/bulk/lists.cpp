#include "kernels/bulk/lists.hpp"

#include "kernels/bulk/loops.hpp"

namespace surfheat {

Mirrored<Index> inverse_of(Here /*on*/, const Mirrored<Index>& permutation) {
  const Index* const numbers = permutation.on(here);
  Mirrored<Index> inverse(here, permutation.size());
  Index* const places = inverse.edit_on(here);
  bulk::for_each(count_of(permutation), SURFHEAT_LAMBDA(Index i) { places[numbers[i]] = i; });
  return inverse;
}

double sum_of(Here /*on*/, const Mirrored<double>& values) {
  return bulk::sum(count_of(values), bulk::Lookup<double>{values.on(here)});
}

}  // namespace surfheat
