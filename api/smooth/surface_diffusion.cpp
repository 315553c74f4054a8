// What a SurfaceMesh computes on arrays, with the operator that it keeps between calls.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "api/data/handles.hpp"
#include "api/json.hpp"
#include "api/options.hpp"
#include "api/smooth/smooth.hpp"
#include "api/smooth/smooth_files.hpp"
#include "api/smooth/surface_advice.hpp"
#include "core/call_scope.hpp"
#include "core/memory.hpp"
#include "mesh/refinement/bonding.hpp"
#include "mesh/refinement/touches.hpp"

namespace surfheat {
namespace {

using State = SurfaceMesh::State;

/// Runs `work` on the surface's smoother, which is made anew only for other settings or another
/// device. Unless the context names one, a GPU that has the operator or the columns is used.
template <class Work>
void with_smoother(State& state, std::vector<bool> inside, Precision precision, double time,
                   std::size_t columns, bool are_on_gpu, Context& context, const Work& work) {
  const std::scoped_lock lock(state.smoothing);
  const TriangleMesh& mesh = state.geometry->surface.mesh;
  const bool has_gpu = state.device && state.device->kind() == "cuda";
  BackendChoice choice = backend_of(context).value_or(BackendChoice::automatic);
  if (choice == BackendChoice::automatic && (has_gpu || are_on_gpu)) {
    choice = BackendChoice::cuda;
  }
  if (!state.device || choice != (has_gpu ? BackendChoice::cuda : BackendChoice::cpu)) {
    std::unique_ptr<Device> device =
        CommandDevice(choice).take(smoothing_cost(mesh, time, columns), context);
    if (!state.device || device->kind() != state.device->kind()) {
      state.smoother.reset();
      state.device = std::move(device);
    }
  }
  try {
    if (!state.smoother || state.smoother->settings().inside != inside ||
        state.smoother->settings().precision != precision) {
      state.smoother.emplace(
          mesh, SmoothingSettings{std::move(inside), precision, state.geometry->join_tolerance},
          *state.device);
    }
    work(*state.smoother);
  } catch (...) {
    state.smoother.reset();  // It may have been stopped in the middle of a step.
    throw;
  }
}

/// How many columns there are. Throws BadInput unless there is a row for each vertex.
template <class Number>
std::size_t count_columns(std::string_view name, const NdArray<Number>& values,
                          const TriangleMesh& mesh) {
  const std::vector<std::size_t>& shape = values.shape;
  if (shape.empty() || shape.size() > 2 || shape[0] != mesh.points.size()) {
    throw BadInput(
        fmt::format("{0}: expected the shape ({1},) or ({1}, columns), not ({2}){3}", name,
                    mesh.vertex_count(), fmt::join(shape, ", "),
                    shape.size() == 2 && shape[1] == mesh.points.size() ? "; transpose it" : ""));
  }
  return shape.size() == 2 ? shape[1] : 1;
}

/// Some of a caller's columns, from `first` on, where they lie.
template <class Number>
ColumnTable table_of(const NdArray<Number>& values, Processor home, std::size_t first,
                     std::size_t count) {
  ColumnTable table(home, static_cast<Index>(values.shape[0]), static_cast<Index>(count));
  separate<Number>(home, {values.data + first, values.size() / values.shape[0]}, table);
  return table;
}

/// Frames of a caller's columns, in the same memory and order.
template <class Number>
class ColumnResult {
 public:
  ColumnResult(Processor home, const NdArray<Number>& like, std::size_t frames)
      : home_(home), frame_size_(like.size()), width_(like.size() / like.shape[0]) {
    constexpr std::size_t never_too_many = std::size_t{1} << 24U;
    if (const std::size_t count = frames * frame_size_; !home.is_gpu() && count > never_too_many) {
      require_memory(static_cast<double>(count) * sizeof(Number), "the result",
                     "take fewer times or columns at once");
    }
    numbers_ = std::make_shared<Mirrored<Number>>(home, frames * frame_size_);
  }

  /// From the column `first` on.
  void set(std::size_t frame, std::size_t first, const ColumnTable& table) {
    interleave<Number>(home_, table, table.count,
                       {numbers_->edit_on(home_) + frame * frame_size_ + first, width_});
  }

  NdArray<Number> take(std::vector<std::size_t> shape) {
    if (!numbers_->empty()) {
      numbers_->back();  // Reading it waits for the GPU.
    }
    const Number* const first = numbers_->on(home_);
    NdArray<Number> result(first, std::move(shape), std::move(numbers_));
    result.is_on_gpu = home_.is_gpu();
    return result;
  }

 private:
  Processor home_;
  std::size_t frame_size_;
  std::size_t width_;
  std::shared_ptr<Mirrored<Number>> numbers_;
};

template <class Number>
NdArray<Number> smoothed(State& state, const NdArray<Number>& columns, const SmoothOptions& options,
                         Context& context) {
  const CallScope scope(context);
  const Surface& surface = state.geometry->surface;
  const std::size_t rows = surface.mesh.points.size();
  const std::size_t count = count_columns("columns", columns, surface.mesh);
  const double time = smoothing_time(options);
  warn_if_out_of_scale(fwhm_of_time(time), surface.mesh, context);
  const Processor home = processor_of_array(columns.is_on_gpu);
  ColumnResult<Number> result(home, columns, 1);
  const auto smooth_all = [&](Smoother& smoother) {
    const std::size_t most = column_batch_size(rows);
    for (std::size_t first = 0; first < count; first += most) {
      ColumnTable batch = table_of(columns, home, first, std::min(most, count - first));
      smoother.smooth(batch, time, [&](std::size_t more) {
        stop_if_requested();
        context.show({Progress::Unit::columns, static_cast<double>(first + more),
                      static_cast<double>(count)});
      });
      result.set(0, first, batch);
    }
  };
  with_smoother(state, roi_of(options, surface).inside,
                std::is_same_v<Number, float> ? Precision::float32 : Precision::float64, time,
                count, columns.is_on_gpu, context, smooth_all);
  return result.take(columns.shape);
}

/// Whether a run would bond some of its parts, which takes more than joining vertices.
bool has_touching_parts(State& state) {
  const std::scoped_lock lock(state.smoothing);
  if (!state.has_touching_parts) {
    const Geometry& geometry = *state.geometry;
    const bool is_open =
        geometry.join_tolerance.value_or(0) >= 0 && !open_sides(geometry.surface.mesh).empty();
    Surface bare = is_open ? Surface{.mesh = geometry.surface.mesh,
                                     .groups = geometry.surface.groups,
                                     .joints = geometry.surface.joints}
                           : Surface();
    state.has_touching_parts = is_open && bond(bare, geometry.join_tolerance);
  }
  return *state.has_touching_parts;
}

/// Diffusion with all that a run can do. `result` has the frames, each in the shape of `values`.
void diffuse_by_runs(const State& state, const Array& values, const Array& diffusivity,
                     const std::vector<double>& times, ColumnResult<double>& result,
                     Context& context) {
  Geometry geometry = *state.geometry;
  geometry.surface.unit = LengthUnit::m;
  geometry.is_in_voxels = false;
  const std::size_t rows = geometry.surface.mesh.points.size();
  const std::size_t count = values.size() / rows;
  const SurfaceMesh surface = mesh_of(std::move(geometry));
  std::vector<double> later = times;
  std::erase(later, 0);
  std::ranges::sort(later);
  later.erase(std::unique(later.begin(), later.end()), later.end());
  const auto data = [](int index) { return Json{{"$data", index}}; };
  const std::string config = json_text(
      {{"geometry", {{"file", data(0)}, {"refine", false}, {"model", "shell"}}},
       {"material", {{"diffusivity", diffusivity.size() == 1 ? Json(diffusivity[0]) : data(1)}}},
       {"initial", {{"temperature", {{"array", "values"}}}}},
       {"time", {{"times", later}}},
       {"solver", {{"tolerance", 1e-8}}}});
  const Processor home = processor_of_array(values.is_on_gpu);
  for (std::size_t i = 0; i < count; ++i) {
    ColumnTable column = table_of(values, home, i, 1);
    const SurfaceMesh start = surface.with_data({{"values", {column[0].data(), {rows}}}});
    const Result frames = run(Case::from_json(config, {start, diffusivity}), {}, context);
    const Array all = frames.field("temperature", context);
    for (std::size_t k = 0; k < times.size(); ++k) {
      const double* frame = all.data + frames.frame_at(times[k], context) * all.shape[1];
      std::copy_n(frame, rows, column[0].begin());
      result.set(k, i, column);
    }
  }
}

}  // namespace

MeshOperator SurfaceMesh::laplacian(Context& context) const {
  const CallScope scope(context);
  const Geometry& geometry = *state_->geometry;
  const TriangleMesh& mesh = geometry.surface.mesh;
  VertexMatrices matrices = matrices_at_vertices(
      smoothing_operator(mesh, {}, geometry.join_tolerance), mesh.vertex_count());
  return {std::move(matrices.row_starts), std::move(matrices.columns),
          std::move(matrices.stiffness), std::move(matrices.mass)};
}

Array SurfaceMesh::diffuse(const Array& values, const Array& diffusivity,
                           const std::vector<double>& times, Context& context) const {
  const CallScope scope(context);
  const TriangleMesh& mesh = state_->geometry->surface.mesh;
  const std::size_t count = count_columns("values", values, mesh);
  const auto is_amount = [](double number) { return std::isfinite(number) && number >= 0; };
  if (!std::ranges::all_of(times, is_amount)) {
    throw BadInput("times: expected seconds that are finite and not negative");
  }
  if (diffusivity.size() == 0 || !std::ranges::all_of(diffusivity, is_amount)) {
    throw BadInput("diffusivity: expected numbers that are finite and not negative");
  }
  const double last = times.empty() ? 0 : std::ranges::max(times);
  const double rate = std::ranges::max(diffusivity);
  if (!std::isfinite(last * rate)) {
    throw BadInput("diffusivity: its product with the last time is too large");
  }
  const Processor home = processor_of_array(values.is_on_gpu);
  ColumnResult<double> result(home, values, times.size());
  std::vector<std::size_t> shape = values.shape;
  shape.insert(shape.begin(), times.size());
  if (last * rate > 0 && (diffusivity.size() > 1 || has_touching_parts(*state_))) {
    diffuse_by_runs(*state_, values, diffusivity, times, result, context);
    return result.take(std::move(shape));
  }

  std::vector<std::size_t> order(times.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t k) { return times[k]; });
  const auto step_through = [&](Smoother& smoother) {
    ColumnTable batch = table_of(values, home, 0, count);
    for (double now = 0; const std::size_t k : order) {
      const double step = rate * (times[k] - std::exchange(now, times[k]));
      smoother.diffuse(batch, step);
      result.set(k, 0, batch);
      if (last > 0) {
        context.show({Progress::Unit::seconds, now, last});
      }
    }
  };
  with_smoother(*state_, {}, Precision::float64, rate * last * static_cast<double>(times.size()),
                count, values.is_on_gpu, context, step_through);
  return result.take(std::move(shape));
}

Array SurfaceMesh::smooth(const Array& columns, const SmoothOptions& options,
                          Context& context) const {
  return smoothed(*state_, columns, options, context);
}

NdArray<float> SurfaceMesh::smooth(const NdArray<float>& columns, const SmoothOptions& options,
                                   Context& context) const {
  return smoothed(*state_, columns, options, context);
}

}  // namespace surfheat
