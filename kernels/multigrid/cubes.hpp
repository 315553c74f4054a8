#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include "core/parallel_scan.hpp"
#include "kernels/multigrid/aggregation.hpp"
#include "kernels/multigrid/coarse_level.hpp"

namespace surfheat::multigrid {

// The first coarse levels of a mask's solid, made on the processor. Smoothed aggregates would take
// most of a run's time and memory there.

/// A cube is what strong links join among the rows of one colour.
template <class Value>
struct CubeSearch {
  /// Far more than a cube has. One that had more would be left to the smoother.
  static constexpr int most_rows = 127;

  SlicedView<Value> links;
  /// As in LevelView. A row without any is in no cube.
  const double* coupling;
  const std::uint8_t* colours;

  SURFHEAT_HOST_DEVICE bool share_a_colour(Index row, Index other) const {
    return (colours[row] ^ colours[other]) % 8 == 0;
  }

  /// Lists the cube and returns its size, if `first` is its lowest row. Else it returns 0.
  SURFHEAT_HOST_DEVICE int gather(Index first, Index* rows) const {
    int count = coupling[first] > 0 ? 1 : 0;
    rows[0] = first;
    for (int i = 0; i < count; ++i) {
      const Index row = rows[i];
      for (Index place = links.first(row), end = links.last(row); place < end;
           place += slice_rows) {
        const Index other = links.columns[place];
        if (!share_a_colour(row, other) || has(rows, count, other) ||
            !is_strong(row, other, links.values[place])) {
          continue;
        }
        if (other < first || count == most_rows) {
          return 0;
        }
        rows[count++] = other;
      }
    }
    return count;
  }

 private:
  SURFHEAT_HOST_DEVICE static bool has(const Index* rows, int count, Index row) {
    bool is_found = false;
    for (int i = 0; i < count; ++i) {
      is_found = is_found || rows[i] == row;
    }
    return is_found;
  }

  SURFHEAT_HOST_DEVICE bool is_strong(Index row, Index other, double conductance) const {
    return coupling[other] > 0 &&
           4 * (conductance / coupling[row]) * (conductance / coupling[other]) >
               strong_share * strong_share;
  }
};

template <class Value>
struct SizeCubes {
  CubeSearch<Value> search;
  std::uint8_t* sizes;
  Index* cube_of_row;

  SURFHEAT_HOST_DEVICE void operator()(Index row) const {
    Index rows[CubeSearch<Value>::most_rows];
    sizes[row] = static_cast<std::uint8_t>(search.gather(row, rows));
    cube_of_row[row] = no_index;
  }
};

template <class Value>
struct ListCubes {
  CubeSearch<Value> search;
  const Index* first_rows;
  const Index* starts;
  TransferEntry* children;
  Index* cube_of_row;
  std::uint8_t* next_colours;

  SURFHEAT_HOST_DEVICE void operator()(Index cube) const {
    Index rows[CubeSearch<Value>::most_rows];
    for (int i = 0, count = search.gather(first_rows[cube], rows); i < count; ++i) {
      children[starts[cube] + i] = {rows[i], 1};
      cube_of_row[rows[i]] = cube;
    }
    next_colours[cube] = search.colours[first_rows[cube]] / 8;
  }
};

/// Conductances by the row that they lead to, for as many as most rows have.
struct LinkSums {
  static constexpr int room = 16;

  /// Returns false if it is full.
  SURFHEAT_HOST_DEVICE bool add(Index other, double conductance) {
    for (int i = 0; i < count; ++i) {
      if (others[i] == other) {
        conductances[i] += conductance;
        return true;
      }
    }
    if (count == room) {
      return false;
    }
    others[count] = other;
    conductances[count++] = conductance;
    return true;
  }

  Index others[room]{};
  double conductances[room]{};
  int count = 0;
};

/// Sums the links from a cube to each other one. Plain cubes conduct twice as well as they should,
/// which a factor undoes: Braess, "Towards Algebraic Multigrid for Elliptic Problems of Second
/// Order", 1995.
template <class Value>
struct CubeLinks {
  CubeSearch<Value> search;
  RestrictorView cubes;
  const Index* cube_of_row;

  /// Calls `put(other, conductance)`. Only a cube with very many neighbours lists one twice.
  template <class Put>
  SURFHEAT_HOST_DEVICE void list(Index cube, const Put& put) const {
    LinkSums sums;
    const SlicedView<Value>& links = search.links;
    for (Index k = cubes.starts[cube]; k < cubes.starts[cube + 1]; ++k) {
      const Index row = cubes.children[k].row;
      for (Index place = links.first(row), end = links.last(row); place < end;
           place += slice_rows) {
        const Index other = cube_of_row[links.columns[place]];
        if (other == cube || other == no_index) {
          continue;
        }
        const double conductance =
            links.values[place] * (search.share_a_colour(row, links.columns[place]) ? 1 : 0.5);
        if (!sums.add(other, conductance)) {
          put(other, conductance);
        }
      }
    }
    for (int i = 0; i < sums.count; ++i) {
      put(sums.others[i], sums.conductances[i]);
    }
  }
};

template <class Value>
struct CountCubeLinks {
  CubeLinks<Value> links;
  Index* counts;

  SURFHEAT_HOST_DEVICE void operator()(Index cube) const {
    Index count = 0;
    links.list(cube, [&](Index /*other*/, double /*conductance*/) { ++count; });
    counts[cube] = count;
  }
};

/// For whole slices. The values are zero to begin with.
template <class Value>
struct WriteCubeLinks {
  CubeLinks<Value> links;
  Index cubes;
  SlicedView<double> layout;
  Index* columns;
  double* values;

  SURFHEAT_HOST_DEVICE void operator()(Index cube) const {
    Index place = layout.first(cube);
    if (cube < cubes) {
      links.list(cube, [&](Index other, double conductance) {
        columns[place] = other;
        values[place] = conductance;
        place += slice_rows;
      });
    }
    for (; place < layout.last(cube); place += slice_rows) {
      columns[place] = cube;
    }
  }
};

/// The level below one of `rows` rows, or none if they have no links. It sets the first of
/// `next_colours` to those of its own rows.
template <class Executor, class Value>
std::optional<CoarseLevel<Executor>> level_of_cubes(Executor& executor, Index rows,
                                                    const CubeSearch<Value>& search,
                                                    ArrayOn<Executor, std::uint8_t>& next_colours) {
  using Indices = ArrayOn<Executor, Index>;
  Indices cube_of_row(rows);
  ArrayOn<Executor, std::uint8_t> found(rows);
  executor.for_each(rows, SizeCubes<Value>{search, found.data(), cube_of_row.data()});
  RawVector<std::uint8_t> copy;
  const std::uint8_t* const sizes = found.on_host(rows, copy);
  const std::vector<Index> firsts = indices_where(rows, [&](Index row) { return sizes[row] > 0; });
  const Index cubes = count_of(firsts);
  if (cubes == 0) {
    return std::nullopt;
  }
  const auto starts = prefix_sums<Index>(cubes, [&](Index cube) { return sizes[firsts[cube]]; });
  auto child_starts = stored_as<Indices>(starts);
  ArrayOn<Executor, TransferEntry> children(starts.back());
  auto by_cube = stored_as<Indices>(firsts);
  executor.for_each(cubes,
                    ListCubes<Value>{search, by_cube.data(), child_starts.data(), children.data(),
                                     cube_of_row.data(), next_colours.data()});

  const CubeLinks<Value> links{search, {child_starts.data(), children.data()}, cube_of_row.data()};
  executor.for_each(cubes, CountCubeLinks<Value>{links, by_cube.data()});
  const RawVector<Index> counts = read_as<Index>(by_cube, cubes);
  const auto slices = static_cast<Index>(chunk_count(cubes, slice_rows));
  const auto slice_starts = prefix_sums<Index>(slices, [&](Index slice) {
    return *std::max_element(counts.begin() + std::ptrdiff_t{slice} * slice_rows,
                             counts.begin() + std::min((slice + 1) * slice_rows, cubes));
  });
  const std::size_t entries = std::size_t{slice_rows} * slice_starts.back();
  CoarseLevel<Executor> level{std::nullopt,
                              std::move(cube_of_row),
                              std::move(child_starts),
                              std::move(children),
                              stored_as<Indices>(slice_starts),
                              Indices(entries),
                              ArrayOn<Executor, double>(entries),
                              LevelVectors<Executor>(cubes),
                              static_cast<Index>(entries)};
  executor.for_each(slices * slice_rows,
                    WriteCubeLinks<Value>{links, cubes, level.conductances(), level.columns.data(),
                                          level.values.data()});
  return level;
}

}  // namespace surfheat::multigrid
