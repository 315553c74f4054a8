#include "mesh/mask/voxel_sweeps.hpp"

#include <climits>
#include <cstring>

#include "core/atomics.hpp"
#include "core/hashing.hpp"
#include "kernels/bulk/loops.hpp"
#include "kernels/bulk/short_lists.hpp"

namespace surfheat {
namespace {

std::size_t rows_in_a_task(const ImageGrid& grid) {
  return (std::size_t{1} << 18) / grid.size[0] + 1;
}

template <class Value>
SURFHEAT_HOST_DEVICE bool is_no_number(Value value) {
  if constexpr (std::is_floating_point_v<Value>) {
    return std::isnan(value);
  } else {
    return false;
  }
}

/// Resampling and rescaling in single precision leave a label some units of the last place off.
SURFHEAT_HOST_DEVICE bool is_nearly_whole(double value) {
  return std::isinf(value) || std::abs(value - std::rint(value)) <=
                                  std::min(std::max(1e-5 * std::abs(value), 1e-5), 1e-3);
}

template <class Value>
SURFHEAT_HOST_DEVICE ValueTally tally_block(const Value* values, int count, bool is_first) {
  ValueTally tally;
  for_each_run(values, count, [&](Value value, int begin, int end) {
    if (is_no_number(value)) {
      tally.nans += end - begin;
      return;
    }
    tally.min = std::min<double>(tally.min, value);
    tally.max = std::max<double>(tally.max, value);
    Value label = value;
    Value previous = begin > 0 || !is_first ? values[begin - 1] : 0;
    if constexpr (std::is_floating_point_v<Value>) {
      tally.fractional = tally.fractional || !is_nearly_whole(value);
      label = std::rint(label);
      previous = std::rint(previous);
    }
    tally.non_zeros += label != 0 ? end - begin : 0;
    tally.changes += label != 0 && previous != 0 && label != previous ? 1 : 0;
  });
  return tally;
}

template <class Value>
ValueTally tally_all(const Mirrored<Value>& layer) {
  constexpr std::size_t block = 512;
  const Value* const values = layer.on(here);
  const std::size_t size = layer.size();
  return bulk::reduce<bulk::Sum<ValueTally>>(
      static_cast<Index>(chunk_count(size, block)), SURFHEAT_LAMBDA(Index i) {
        return tally_block(values + i * block, static_cast<int>(std::min(+block, size - i * block)),
                           i == 0);
      });
}

/// A hash table of labels that threads add to at once.
struct LabelTable {
  struct Slot {
    /// The label plus one, or zero while it is free.
    unsigned long long key = 0;
    unsigned long long voxels = 0;
    /// Its end is negated, so that both only fall.
    VoxelBox box;
  };

  Slot* slots;
  Index size;

  /// Returns false if the table is too full.
  SURFHEAT_HOST_DEVICE bool add(const LabelTally& tally) const {
    const auto key = static_cast<unsigned long long>(tally.label) + 1;
    for (unsigned long long place = key * 0x9e3779b97f4a7c15U >> 32U, tries = 0; tries < 64;
         ++place, ++tries) {
      Slot& slot = slots[place % size];
      const unsigned long long held = load_shared(slot.key);
      if (held == key || (held == 0 && claims(slot, key))) {
        add_shared<unsigned long long>(slot.voxels, tally.voxels);
        for (int axis = 0; axis < 3; ++axis) {
          lower_shared(slot.box.begin[axis], tally.box.begin[axis]);
          lower_shared(slot.box.end[axis], -tally.box.end[axis]);
        }
        return true;
      }
    }
    return false;
  }

  SURFHEAT_HOST_DEVICE static bool claims(Slot& slot, unsigned long long key) {
    const unsigned long long held = replace_shared(slot.key, 0ULL, key);
    return held == 0 || held == key;
  }
};

/// Sums the rows' labels at hand first, since threads would else contend for a few slots.
template <class Value>
SURFHEAT_HOST_DEVICE bool tally_rows(const Value* values, const std::array<int, 3>& size,
                                     Index first_row, Index end_row, const LabelTable& table) {
  std::array<LabelTally, 4> at_hand{};
  bool fits = true;
  const auto flush = [&](const LabelTally& tally) {
    fits = fits && (tally.voxels == 0 || table.add(tally));
  };
  for (Index row = first_row; row < end_row && fits; ++row) {
    for_each_run(values + std::size_t{1} * row * size[0], size[0],
                 [&](Value value, int begin, int end) {
                   if (is_no_number(value)) {
                     return;
                   }
                   const std::int64_t label = label_of(value);
                   LabelTally& tally = at_hand[label & 3];
                   if (tally.label != label) {
                     flush(tally);
                     tally = {label};
                   }
                   tally.voxels += end - begin;
                   tally.box.include(box_in_row(size, row, begin, end));
                 });
  }
  for (const LabelTally& tally : at_hand) {
    flush(tally);
  }
  return fits;
}

template <class Value>
std::vector<LabelTally> tally_all_labels(const Mirrored<Value>& layer, const ImageGrid grid) {
  constexpr Index together = 4;
  const Value* const values = layer.on(here);
  const Index rows = grid.row_count();
  for (Index size = 4096;; size = std::min<Index>(size, INT_MAX / 16) * 16) {
    Mirrored<LabelTable::Slot> slots = bulk::filled(size, LabelTable::Slot{});
    const LabelTable table{slots.edit_on(here), size};
    const Mirrored<std::uint8_t> faults = bulk::tabulate<std::uint8_t>(
        static_cast<Index>(chunk_count(rows, together)),
        SURFHEAT_LAMBDA(Index i) {
          return !tally_rows(values, grid.size, i * together,
                             i * together + std::min(+together, rows - i * together), table);
        },
        rows_in_a_task(grid) / together + 1);
    if (bulk::count_where(count_of(faults), bulk::Lookup<std::uint8_t>{faults.on(here)}) == 0) {
      std::vector<LabelTally> found;
      for (const auto& [key, voxels, box] : slots.host()) {
        if (key != 0) {
          found.push_back({static_cast<std::int64_t>(key - 1),
                           voxels,
                           {box.begin, {-box.end[0], -box.end[1], -box.end[2]}}});
        }
      }
      return found;
    }
  }
}

/// Single-precision voxels meet the threshold in their own precision, or a voxel that was set to
/// 0.7 would fall short of 0.7.
template <class Value>
SURFHEAT_HOST_DEVICE bool reaches_threshold(Value value, double threshold) {
  if constexpr (std::is_same_v<Value, float>) {
    return value >= static_cast<float>(threshold);
  } else {
    return value >= threshold;
  }
}

template <class Value>
VoxelBox box_reaching(const Mirrored<Value>& layer, const ImageGrid grid, double threshold) {
  const Value* const values = layer.on(here);
  return bulk::reduce<bulk::Enclose<VoxelBox>>(
      grid.row_count(), SURFHEAT_LAMBDA(Index row) {
        const Value* const voxels = values + std::size_t{1} * row * grid.size[0];
        int begin = 0;
        int end = grid.size[0];
        while (begin < end && !reaches_threshold(voxels[begin], threshold)) {
          ++begin;
        }
        while (begin < end && !reaches_threshold(voxels[end - 1], threshold)) {
          --end;
        }
        return begin < end ? box_in_row(grid.size, row, begin, end) : VoxelBox{};
      });
}

/// A LayerChoice in a processor's memory.
struct Chooser {
  bool has_threshold;
  double threshold;
  const std::int64_t* labels;
  const std::int64_t* numbers;
  Index count;

  /// The mask's number for a voxel of that value, or -1 if it is outside.
  template <class Value>
  SURFHEAT_HOST_DEVICE std::int64_t operator()(Value value) const {
    if (has_threshold || is_no_number(value)) {
      return has_threshold && reaches_threshold(value, threshold) ? 1 : -1;
    }
    const Index place = count_below(labels, count, label_of(value));
    return place < count && labels[place] == label_of(value) ? numbers[place] : -1;
  }
};

SURFHEAT_HOST_DEVICE void set_bytes(std::uint8_t* bytes, int count, std::uint8_t value) {
  for (int i = 0; i < count; ++i) {
    bytes[i] = value;
  }
}

template <class Value>
void paint_layer(const Mirrored<Value>& layer, const ImageGrid grid, const VoxelBox box,
                 const LayerChoice& choice, Mask& mask) {
  const Placed<std::int64_t> chosen(here, choice.labels);
  const Placed<std::int64_t> numbers(here, choice.numbers);
  const Chooser number_of{choice.threshold.has_value(), choice.threshold.value_or(0), chosen.data(),
                          numbers.data(), count_of(choice.labels)};
  const Value* const values = layer.on(here);
  std::uint8_t* const inside = mask.inside.edit_on(here);
  const LabelBytes<std::uint8_t> labels = mask.labels.edit_on(here);
  const std::array<int, 3> size = mask.grid.size;
  const bool clears = choice.is_first;
  bulk::for_each(
      mask.grid.row_count(),
      SURFHEAT_LAMBDA(Index row) {
        const Value* const source = values + grid.offset(box.begin[0], box.begin[1] + row % size[1],
                                                         box.begin[2] + row / size[1]);
        const std::size_t first = std::size_t{1} * row * size[0];
        set_bytes(inside + first, clears ? size[0] : 0, 0);
        for_each_run(source, size[0], [&](Value value, int begin, int end) {
          if (const std::int64_t number = number_of(value); number >= 0) {
            set_bytes(inside + first + begin, end - begin, 1);
            labels.set(first + begin, end - begin, number);
          }
        });
      },
      rows_in_a_task(mask.grid));
}

/// In tiles, since the caller's fastest index is often the slowest here.
template <class Stored, class Given>
Mirrored<Stored> gathered(const Given* first, const std::array<std::int64_t, 3> strides,
                          const ImageGrid grid) {
  constexpr int tile = 64;
  Mirrored<Stored> result(here, grid.voxel_count());
  Stored* const voxels = result.edit_on(here);
  // A CPU copies rows that lie in one piece fastest as they are.
  const bool is_in_rows = std::is_same_v<Stored, Given> && strides[0] == 1;
  const int width = is_in_rows && !Processor(here).is_gpu() ? grid.size[0] : tile;
  const auto across = static_cast<Index>(chunk_count(grid.size[0], width));
  const auto deep = static_cast<Index>(chunk_count(grid.size[2], tile));
  bulk::for_each(
      across * grid.size[1] * deep,
      SURFHEAT_LAMBDA(Index item) {
        const int start = item % across * width;
        const int j = item / across % grid.size[1];
        const int low = item / across / grid.size[1] * tile;
        const int length = std::min(width, grid.size[0] - start);
        for (int k = low; k - low < std::min(+tile, grid.size[2] - low); ++k) {
          const Given* from = first + start * strides[0] + j * strides[1] + k * strides[2];
          Stored* to = voxels + grid.offset(start, j, k);
          if (is_in_rows) {
            std::memcpy(to, from, length * sizeof(Stored));
            continue;
          }
          for (int i = 0; i < length; ++i) {
            to[i] = static_cast<Stored>(+from[i * strides[0]]);
          }
        }
      },
      tile);
  return result;
}

template <class Given>
std::optional<Voxels> gathered_exactly(const Given* first,
                                       const std::array<std::int64_t, 3>& strides,
                                       const ImageGrid& grid) {
  if constexpr (std::is_constructible_v<Voxels, Mirrored<Given>>) {
    return gathered<Given>(first, strides, grid);
  } else if constexpr (sizeof(Given) == 1) {
    return gathered<std::int16_t>(first, strides, grid);
  } else {
    Mirrored<double> wide = gathered<double>(first, strides, grid);
    const ValueTally tally = tally_all(wide);
    const double largest = std::max(-tally.min, tally.max);
    if (largest > INT32_MAX) {
      return largest < 0x1p53 ? std::optional<Voxels>(std::move(wide)) : std::nullopt;
    }
    wide = {};
    return gathered<std::int32_t>(first, strides, grid);
  }
}

}  // namespace

ValueTally tally_values(Here /*on*/, const Voxels& layer) {
  return std::visit([](const auto& values) { return tally_all(values); }, layer);
}

std::vector<LabelTally> tally_labels(Here /*on*/, const Voxels& layer, const ImageGrid& grid) {
  return std::visit([&](const auto& values) { return tally_all_labels(values, grid); }, layer);
}

VoxelBox box_at_or_above(Here /*on*/, const Voxels& layer, const ImageGrid& grid,
                         double threshold) {
  return std::visit([&](const auto& values) { return box_reaching(values, grid, threshold); },
                    layer);
}

void paint_mask(Here /*on*/, const Voxels& layer, const ImageGrid& grid, const VoxelBox& box,
                const LayerChoice& choice, Mask& mask) {
  std::visit([&](const auto& values) { paint_layer(values, grid, box, choice, mask); }, layer);
}

std::optional<Voxels> gather_voxels(Here /*on*/, const StridedVoxels& given,
                                    const ImageGrid& grid) {
  return std::visit([&](const auto* first) { return gathered_exactly(first, given.strides, grid); },
                    given.first);
}

std::uint32_t digest_of(Here /*on*/, std::span<const std::byte> bytes) {
  constexpr std::size_t block = 64;
  const std::uint64_t sum = bulk::reduce<bulk::Sum<std::uint64_t>>(
      static_cast<Index>(chunk_count(bytes.size(), block)), SURFHEAT_LAMBDA(Index i) {
        const std::size_t end = std::min(bytes.size(), (i + std::size_t{1}) * block);
        std::uint64_t total = 0;
        for (std::size_t at = i * block; at < end; at += 8) {
          const auto* const first = reinterpret_cast<const std::uint8_t*>(bytes.data() + at);
          total += stirred(eight_bytes(first, static_cast<int>(end - at)) ^ stirred(at + 1));
        }
        return total;
      });
  return static_cast<std::uint32_t>(stirred(sum + bytes.size()));
}

}  // namespace surfheat
