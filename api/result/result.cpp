#include <fmt/core.h>

#include <algorithm>
#include <surfheat/result.hpp>

#include "api/data/handles.hpp"
#include "api/result/result_data.hpp"
#include "core/call_scope.hpp"
#include "core/memory.hpp"
#include "core/mirrored.hpp"
#include "core/parallel.hpp"
#include "core/raw_vector.hpp"
#include "io/mesh/validation.hpp"
#include "io/result/folder_lock.hpp"
#include "io/result/history.hpp"
#include "io/result/result_files.hpp"
#include "io/result/result_reader.hpp"
#include "io/result/result_writer.hpp"
#include "io/result/syncing.hpp"
#include "io/text/files.hpp"
#include "mesh/solid/solid_cells.hpp"

namespace surfheat {
namespace {

/// All frames of a field that a run has kept in memory, or else null.
const Array* kept_field(const FrameSeries& result, std::string_view name) {
  const std::vector<std::string>& names = result.field_names();
  const auto found = std::ranges::find(names, name);
  const auto* kept = dynamic_cast<const MemoryFrames*>(&result);
  return kept != nullptr && found != names.end() ? &kept->fields()[found - names.begin()] : nullptr;
}

/// A file may hold anything, and whoever gets the surface will trust it.
SurfaceMesh checked_surface(const FrameSeries& result, Surface surface) {
  require_valid(result.file(), surface);
  const Index vertices = surface.mesh.vertex_count();
  return mesh_of({.surface = std::move(surface), .input_vertices = vertices});
}

}  // namespace

Result::Result(std::filesystem::path path) : state_(std::make_shared<State>()) {
  if (path.empty()) {
    throw BadInput("a result's path is empty");
  }
  state_->path = std::move(path);
}

Result::Result(const SurfaceMesh& surface) {
  const std::shared_ptr<const Geometry>& geometry = surface.state().geometry;
  *this = result_in_memory({{geometry, &geometry->surface}, {0}, {}, {}, ""}, {});
}

const std::filesystem::path& Result::path() const {
  return state_->path;
}

std::vector<double> Result::times() const {
  return state_->frames().times();
}

std::size_t Result::frame_at(double time, Context& context) const {
  return state_->frames().frame_at(time, context);
}

std::vector<std::string> Result::field_names() const {
  return state_->frames().field_names();
}

Array Result::field(std::string_view name, std::size_t frame) const {
  // A copy, so that one frame does not keep all the others alive.
  if (const Array* all = kept_field(state_->frames(), name);
      all != nullptr && frame < state_->frames().times().size()) {
    const std::size_t size = all->size() / all->shape[0];
    return {fetched({}, all->data + frame * size, size),
            {all->shape.begin() + 1, all->shape.end()}};
  }
  DataArray array = state_->frames().field(frame, std::string(name));
  const int components = std::max(array.components, 1);
  const std::size_t vertices = array.values.size() / components;
  return {std::move(array.values), shape_with({vertices}, components)};
}

Array Result::field(std::string_view name, Context& context) const {
  const CallScope scope(context);
  const FrameSeries& result = state_->frames();
  if (const Array* all = kept_field(result, name)) {
    return *all;
  }
  const std::vector<std::string>& names = result.field_names();
  const auto found = std::ranges::find(names, name);
  Array first = field(name, 0);
  if (found == names.end()) {
    return first;
  }
  const std::size_t frames = result.times().size();
  require_memory(static_cast<double>(frames * first.size() * sizeof(double)),
                 fmt::format("{}: holding {} frames", result.file().string(), frames),
                 "take one frame at a time");
  RawVector<double> all(frames * first.size());
  const auto* stored = dynamic_cast<const ResultReader*>(&result);
  for (std::size_t frame = 0; frame < frames; ++frame) {
    stop_if_requested();
    const std::span<double> row(all.data() + frame * first.size(), first.size());
    if (stored != nullptr && stored->read_directly(frame, *found, row)) {
      continue;
    }
    const Array one = frame == 0 ? first : field(name, frame);
    if (one.shape != first.shape) {
      throw BadInput(result.file(), "is corrupt: its frames differ in size");
    }
    std::ranges::copy(one, row.begin());
  }
  std::vector<std::size_t> shape = first.shape;
  shape.insert(shape.begin(), frames);
  return {std::move(all), std::move(shape)};
}

Array Result::cells() const {
  const std::shared_ptr<const SolidCells> cells = state_->frames().cells();
  const std::size_t count = cells ? cells->keys.size() : 0;
  return {tabulate(4 * count,
                   [&](std::size_t i) {
                     const auto cell = static_cast<Index>(i / 4);
                     return i % 4 < 3 ? cells->node(cell)[static_cast<int>(i % 4)]
                                      : cells->volume(cell);
                   }),
          {count, 4}};
}

Array Result::volume_field(std::string_view name, std::size_t frame) const {
  DataArray array = state_->frames().volume_field(frame, std::string(name));
  const std::size_t cells = array.values.size() / array.components;
  return {std::move(array.values), shape_with({cells}, array.components)};
}

SurfaceMesh Result::surface() const {
  const FrameSeries& result = state_->frames();
  return checked_surface(result, surface_without_fields(result));
}

SurfaceMesh Result::surface(std::size_t frame) const {
  const FrameSeries& result = state_->frames();
  return checked_surface(result, result.frame(frame));
}

std::vector<std::string> Result::history_columns() const {
  return state_->history().columns;
}

Array Result::history() const {
  const auto& [columns, numbers] = state_->history();
  return {numbers.data(),
          {columns.empty() ? 0 : numbers.size() / columns.size(), columns.size()},
          state_};
}

void Result::save(const std::filesystem::path& folder, bool overwrite, Context& context) const {
  const CallScope scope(context);
  const auto* frames = dynamic_cast<const MemoryFrames*>(&state_->frames());
  if (frames == nullptr || frames->fields().empty()) {
    throw BadInput(state_->frames().file(), "only a run's result in memory can be saved");
  }
  require_room_for_result(folder);
  const FolderLock lock(folder);
  if (!overwrite && !result_files(folder).empty()) {
    throw BadInput(folder, "holds a result; choose another folder, or give --overwrite");
  }
  remove_result(folder);
  const auto writer = open_result(folder, frames->surface(), frames->field_names(),
                                  {ResultFormat::vtkhdf, ResultFormat::xdmf}, std::nullopt, "", 0,
                                  frames->cells().get());
  const auto& [columns, numbers] = state_->history();
  HistoryWriter history(folder / history_file_name, columns);
  const std::vector<double>& times = frames->times();
  for (std::size_t frame = 0; frame < times.size(); ++frame) {
    stop_if_requested();
    std::vector<std::span<const double>> fields;
    for (const Array& all : frames->fields()) {
      const std::size_t size = all.size() / times.size();
      fields.emplace_back(all.data + frame * size, size);
    }
    writer->append(times[frame], fields);
    history.append(std::span(numbers).subspan(frame * columns.size(), columns.size()));
  }
  writer->finish();
  Json summary = summary_of(*frames);
  summary["config"]["output"]["directory"] = absolute(folder).lexically_normal().string();
  write_bytes(folder / summary_file_name, json_file_text(summary));
  sync_result(folder);
}

std::string Result::summary() const {
  return json_file_text(summary_of(state_->frames()));
}

}  // namespace surfheat
