// Included again for each instruction set, so the guard flips as Highway's own do.
#if defined(SURFHEAT_GATHER_SIMD) == defined(HWY_TARGET_TOGGLE)
#ifdef SURFHEAT_GATHER_SIMD
#undef SURFHEAT_GATHER_SIMD
#else
#define SURFHEAT_GATHER_SIMD
#endif

#include <hwy/highway.h>

#include <bit>
#include <cstdint>
#include <cstring>

#include "kernels/cpu/gather.hpp"

HWY_BEFORE_NAMESPACE();
namespace surfheat::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// The vector of `value_in(lane)`, put together from halves, which stay in registers.
template <std::size_t first = 0, class Tag, class ValueIn>
HWY_INLINE hn::Vec<Tag> from_lanes(Tag tag, const ValueIn& value_in) {
#if HWY_TARGET == HWY_SCALAR || HWY_HAVE_SCALABLE
  hn::TFromD<Tag> values[hn::MaxLanes(Tag())];
  for (std::size_t lane = 0; lane < hn::Lanes(tag); ++lane) {
    values[lane] = value_in(lane);
  }
  return hn::LoadU(tag, values);
#else
  if constexpr (hn::MaxLanes(Tag()) == 1) {
    return hn::Set(tag, value_in(first));
  } else {
    constexpr hn::Half<Tag> half;
    return hn::Combine(tag, from_lanes<first + hn::MaxLanes(half)>(half, value_in),
                       from_lanes<first>(half, value_in));
  }
#endif
}

/// Loads unsigned integers into lanes as wide as the tag's.
template <class Tag, class Integer>
HWY_INLINE auto load_widened(Tag tag, const Integer* integers) {
  const hn::Rebind<std::uint32_t, Tag> words;
  const auto loaded = hn::LoadU(hn::Rebind<Integer, Tag>(), integers);
  if constexpr (sizeof(Integer) == sizeof(hn::TFromD<Tag>)) {
    return loaded;
  } else if constexpr (sizeof(Integer) == 4 || sizeof(hn::TFromD<Tag>) == 4) {
    return hn::PromoteTo(hn::RebindToUnsigned<decltype(tag)>(), loaded);
  } else {
    return hn::PromoteTo(hn::RebindToUnsigned<Tag>(), hn::PromoteTo(words, loaded));
  }
}

/// `values[places[lane]]`. The places have 16 or 32 bits.
template <Gather method, class Tag, class Real, class Place>
HWY_INLINE hn::Vec<Tag> gather(Tag tag, const Real* values, const Place* places) {
  if constexpr (method == Gather::instruction) {
    const auto wide =
        load_widened(tag, reinterpret_cast<const std::make_unsigned_t<Place>*>(places));
    return hn::GatherIndex(tag, values, hn::BitCast(hn::RebindToSigned<Tag>(), wide));
  } else {
    return from_lanes(tag, [=](std::size_t lane) { return values[places[lane]]; });
  }
}

/// `values[pairs[2 * lane + member]]`. Calls for the two members share the loads of the pairs.
template <Gather method, int member, class Tag, class Real>
HWY_INLINE hn::Vec<Tag> gather_paired(Tag tag, const Real* values, const std::uint16_t* pairs) {
  constexpr int shift = (member == 0) == (std::endian::native == std::endian::little) ? 0 : 16;
  constexpr std::uint32_t mask = 0xffff;
  if constexpr (method == Gather::instruction) {
    const hn::RebindToSigned<Tag> indices;
    const auto both =
        hn::BitCast(indices, load_widened(tag, reinterpret_cast<const std::uint32_t*>(pairs)));
    if constexpr (shift == 0) {
      return hn::GatherIndex(tag, values, hn::And(both, hn::Set(indices, mask)));
    } else {
      const auto high = hn::ShiftRight<shift>(hn::BitCast(hn::RebindToUnsigned<Tag>(), both));
      return hn::GatherIndex(tag, values, hn::BitCast(indices, high));
    }
  } else {
    return from_lanes(tag, [=](std::size_t lane) {
      std::uint32_t both = 0;
      std::memcpy(&both, pairs + 2 * lane, sizeof(both));
      return values[both >> shift & mask];
    });
  }
}

}  // namespace surfheat::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
