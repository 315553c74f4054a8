#include "kernels/patches/partition.hpp"

#include <algorithm>
#include <iterator>

#include "core/parallel.hpp"
#include "kernels/patches/cutter.hpp"

namespace surfheat {
namespace {

using Pieces = std::vector<Partition::Piece>;

/// Small parts of the surface, and the gaps between full pieces, share patches: the fullest first,
/// each into the first patch with room.
std::vector<Pieces> share_patches(Pieces pieces, const PatchSize& size) {
  const auto fill_of = [&](const Partition::Piece& piece) {
    return size.filled_by(piece.stepped, piece.members);
  };
  std::ranges::stable_sort(pieces, std::greater{}, fill_of);
  std::vector<Pieces> patches;
  std::vector<double> fills;
  for (const Partition::Piece& piece : pieces) {
    const double own = fill_of(piece);
    const std::size_t room =
        std::ranges::find_if(fills, [&](double fill) { return fill + own < 1 - 1e-9; }) -
        fills.begin();
    fills.resize(std::max(fills.size(), room + 1));
    patches.resize(fills.size());
    fills[room] += own;
    patches[room].push_back(piece);
  }
  return patches;
}

}  // namespace

std::optional<Partition> partition_rows(const RowGraph& graph, const PatchSize& size) {
  // No patch crosses from one run to the next, which costs a few percent, and lets teams share
  // the work.
  const Index run_count = std::max(std::min(graph.rows / 60'000, 16), graph.rows / 300'000 + 1);
  const Index run_rows = graph.rows / run_count + 1;
  const std::optional<Partition> cut = cut_into_pieces(graph.processor, graph, size, run_rows);
  if (!cut) {
    return std::nullopt;
  }
  std::vector<std::vector<Pieces>> runs(run_count);
  const auto share = [&](Index run) {
    const auto own = std::ranges::equal_range(
        cut->pieces, run, {},
        [&](const Partition::Piece& piece) { return piece.first / run_rows; });
    runs[run] = share_patches({own.begin(), own.end()}, size);
  };
  parallel_for(run_count, share, 1);

  Partition partition{size.depth};
  std::vector<Index> sources;
  std::vector<Index> starts{0};
  for (const std::vector<Pieces>& run : runs) {
    for (const Pieces& pieces : run) {
      Partition::Piece& patch = partition.pieces.emplace_back(Partition::Piece{starts.back()});
      for (const Partition::Piece& piece : pieces) {
        sources.push_back(piece.first);
        starts.push_back(starts.back() + piece.count);
        patch.count += piece.count;
        patch.stepped += piece.stepped;
        patch.members += piece.members;
      }
    }
  }
  partition.rows = rearranged(graph.processor, cut->rows, sources, starts);
  return partition;
}

}  // namespace surfheat
