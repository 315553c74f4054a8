#include "api/result/result_data.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <utility>

#include "io/result/history.hpp"
#include "io/result/result_files.hpp"
#include "io/result/result_reader.hpp"
#include "io/text/files.hpp"

namespace surfheat {
namespace {

std::array<std::int64_t, 3> stamp_of(const std::filesystem::path& file) {
  struct stat facts{};
  stat(file.c_str(), &facts);
  return {static_cast<std::int64_t>(facts.st_ino), facts.st_ctim.tv_sec, facts.st_ctim.tv_nsec};
}

Json parse_summary(const std::string& text) {
  const Json summary = Json::parse(text, nullptr, false);
  return summary.is_object() && summary.contains("status") ? summary : Json();
}

}  // namespace

const FrameSeries& Result::State::frames() {
  const std::scoped_lock lock(mutex);
  if (series && (path.empty() || stamp == stamp_of(series->file()))) {
    return *series;
  }
  auto reader = std::make_unique<ResultReader>(path);
  // A run that goes on keeps its id, and a file without one cannot show that it is the same.
  if (run_id && (reader->run_id() != *run_id || (series && run_id->empty()))) {
    throw BadInput(path,
                   "has been replaced by another run since this result was made or opened; read "
                   "it again, or give each run a folder of its own");
  }
  run_id = reader->run_id();
  stamp = stamp_of(reader->file());
  if (!series) {
    series = std::move(reader);
  }
  return *series;
}

const HistoryTable& Result::State::history() {
  if (const std::scoped_lock lock(mutex); known_history) {
    return *known_history;
  }
  const FrameSeries& result = frames();
  const std::filesystem::path file = result.file().parent_path() / history_file_name;
  HistoryTable table{read_history_columns(file)};
  for (const std::vector<double>& row : read_history(file, result.times().size())) {
    table.numbers.insert(table.numbers.end(), row.begin(), row.end());
  }
  const std::scoped_lock lock(mutex);
  return known_history ? *known_history : known_history.emplace(std::move(table));
}

MemoryFrames::MemoryFrames(std::shared_ptr<const Surface> surface, std::vector<double> times,
                           std::vector<std::string> names, std::vector<Array> fields,
                           std::string summary, std::shared_ptr<const SolidCells> cells)
    : FrameSeries(names.empty() ? "<surface>" : "<result>"),
      surface_(std::move(surface)),
      cells_(std::move(cells)),
      fields_(std::move(fields)),
      summary_(std::move(summary)) {
  times_ = std::move(times);
  field_names_ = std::move(names);
}

Surface MemoryFrames::frame(std::size_t index) const {
  require_frame(index);
  Surface surface = *surface_;
  for (std::size_t i = 0; i < field_names_.size(); ++i) {
    surface.point_arrays.insert(surface.point_arrays.begin() + static_cast<std::ptrdiff_t>(i),
                                field(index, field_names_[i]));
  }
  return surface;
}

DataArray MemoryFrames::frame_of(std::size_t field, std::size_t index) const {
  const std::string& name = field_names_[field % field_names_.size()];
  const Array& all = fields_[field];
  const std::size_t size = all.size() / times_.size();
  return {name, {all.data + index * size, all.data + (index + 1) * size}, components_of(name)};
}

DataArray MemoryFrames::volume_field(std::size_t index, const std::string& name) const {
  return frame_of(field_names_.size() + require_volume_field(index, name), index);
}

DataArray MemoryFrames::field(std::size_t index, const std::string& name) const {
  require_frame(index);
  if (const auto found = std::ranges::find(field_names_, name); found != field_names_.end()) {
    return frame_of(found - field_names_.begin(), index);
  }
  const DataArray* constant = find_array(surface_->point_arrays, name);
  if (constant == nullptr) {
    refuse_field(name);
  }
  return *constant;
}

Result result_in_memory(MemoryFrames frames, HistoryTable history) {
  auto state = std::make_shared<Result::State>();
  state->series = std::make_unique<MemoryFrames>(std::move(frames));
  state->known_history = std::move(history);
  return Result(std::move(state));
}

std::vector<std::size_t> shape_with(std::vector<std::size_t> shape, int components) {
  if (components > 1) {
    shape.push_back(components);
  }
  return shape;
}

Json summary_of(const FrameSeries& result) {
  return parse_summary(result.summary());
}

Json summary_in_folder(const std::filesystem::path& folder) {
  const std::filesystem::path file = folder / summary_file_name;
  return exists(file) ? parse_summary(read_bytes(file)) : Json();
}

std::string field_to_take(const FrameSeries& result, const std::optional<std::string>& named) {
  const std::vector<std::string>& names = result.field_names();
  const bool has_temperature = std::ranges::count(names, "temperature") > 0;
  return named.value_or(has_temperature || names.empty() ? "temperature" : names.front());
}

DataArray read_field(const FrameSeries& result, std::size_t frame, const std::string& name,
                     const TriangleMesh& mesh) {
  DataArray field = result.field(frame, name);
  if (mesh.triangles.empty() || field.components < 1 ||
      field.values.size() != mesh.points.size() * field.components) {
    throw BadInput(result.file(), "is corrupt: its field " + name + " does not fit its mesh");
  }
  return field;
}

Surface surface_without_fields(const FrameSeries& result) {
  Surface surface = result.frame(0);
  std::erase_if(surface.point_arrays, [&](const DataArray& array) {
    return std::ranges::count(result.field_names(), array.name) > 0;
  });
  return surface;
}

std::string component_name(const DataArray& field, int component) {
  if (field.components == 1) {
    return field.name;
  }
  return field.components == 3 ? fmt::format("{}_{}", field.name, "xyz"[component])
                               : fmt::format("{}_{}", field.name, component);
}

}  // namespace surfheat
